"""Playing, recording and editing lessons."""
