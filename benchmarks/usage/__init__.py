"""What a corpus calls, read with Python's `ast` alone, so that no workload depends on what it times."""
