"""Which files are read, what their modules are called, and where their imports lead."""
