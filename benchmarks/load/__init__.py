"""A bounded load on one server."""
