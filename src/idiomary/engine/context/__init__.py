"""The context for a task: existing code to adapt, and the APIs that it needs."""
