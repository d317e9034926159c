"""The views of the labs in the Optimisation group."""
