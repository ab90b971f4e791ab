"""The steps by which Python statements become an example."""
