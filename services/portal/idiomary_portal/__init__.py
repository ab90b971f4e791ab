"""The portal: a web page, a JSON API and an MCP server, all clients of the one query interface."""
