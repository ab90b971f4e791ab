"""Where independent pieces of work run: in this process, on its machine's cores, or on Ray."""
