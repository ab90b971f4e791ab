"""The neural model's part in a search."""
