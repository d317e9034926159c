"""Drawing code that the views of several groups share."""
