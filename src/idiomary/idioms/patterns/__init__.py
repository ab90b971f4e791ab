"""What a pattern is, and where exactly one occurs."""
