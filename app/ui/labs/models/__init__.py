"""The views of the labs in the Machines group."""
