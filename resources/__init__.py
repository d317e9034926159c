"""Example data and the icon, read with importlib.resources."""
