"""From a training set and settings to a model, with its probabilities, scores and notices."""
