"""Labs on feature spaces, Mercer's condition and other kernel methods."""
