"""What the canvas and the labs draw with."""
