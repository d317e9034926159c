"""The table of the rows, with the results of the model."""
