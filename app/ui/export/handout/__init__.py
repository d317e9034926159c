"""A lesson as a web page or as slides, drawn by the window's own figures."""
