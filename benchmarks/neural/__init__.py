"""Parts of the benchmarks that need the `torch` extra."""
