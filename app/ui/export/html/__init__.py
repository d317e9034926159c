"""The pieces of a self-contained web page, which reports and handouts share."""
