"""Labs on VC dimension, margins, error bounds and model selection."""
