"""Each kind of query, from a corpus to its answer. `engine.ask` is one too."""
