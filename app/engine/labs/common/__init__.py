"""What the labs of several groups share."""
