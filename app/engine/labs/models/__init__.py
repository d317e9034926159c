"""Labs on combining and calibrating binary classifiers."""
