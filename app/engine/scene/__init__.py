"""What the canvas shows of a model, computed off the GUI thread."""
