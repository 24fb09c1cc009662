"""Words, numbers and periods, read by rule."""
