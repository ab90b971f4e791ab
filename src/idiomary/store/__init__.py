"""The index on disk: immutable segments, their links, and a manifest of the live ones."""
