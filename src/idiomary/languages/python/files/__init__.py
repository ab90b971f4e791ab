"""Which files are Python, how they are decoded, and what their modules are called."""
