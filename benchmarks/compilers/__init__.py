"""Hold the calls that the index resolves against those that a real compiler does."""
