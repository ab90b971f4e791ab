"""The index on disk: immutable segments, a manifest of the live ones, and a catalog of their names."""
