"""The wire format: generated stubs, and converters between them and the engine's answers."""
