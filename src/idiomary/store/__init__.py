"""The index on disk: immutable segments, the manifest that names the live ones, and a catalog of their names."""
