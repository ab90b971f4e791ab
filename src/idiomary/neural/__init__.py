"""Order embeddings of code graphs, and the comparison of them."""
