"""The plot on which points are placed."""
