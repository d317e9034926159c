"""The views of the labs in the Regularisation group."""
