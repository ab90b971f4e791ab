"""Everything that changes an index."""
