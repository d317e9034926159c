"""All of the mathematics and the file formats. Nothing here imports Qt."""
