"""Worker processes, by which one server uses all its cores: most of a query holds the GIL."""
