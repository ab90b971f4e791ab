"""The processes that share out an index: each owner, the searcher's side, and how Ray runs the owners."""
