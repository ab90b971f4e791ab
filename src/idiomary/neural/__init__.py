"""Order embeddings of code graphs, and the comparison of them."""

DIMENSIONS = 64  # of an embedding, each one byte
