"""An index that is shared out: each segment's graphs, source and embeddings lie with its owners."""
