"""A model as Python source code, for numpy alone or for scikit-learn."""
