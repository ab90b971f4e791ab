"""Function Assistant: find an API from a question in plain language."""
