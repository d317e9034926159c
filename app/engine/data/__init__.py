"""From a data file to a training set: tables, column roles, encoding, scaling and example distributions."""
