"""The views of the labs in the Capacity group."""
