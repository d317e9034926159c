"""Labs on penalties, losses and the representer theorem."""
