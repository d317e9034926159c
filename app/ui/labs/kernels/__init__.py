"""The views of the labs in the Kernels group."""
