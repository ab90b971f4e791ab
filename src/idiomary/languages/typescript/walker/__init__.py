"""The walk of a file: what TypeScript adds to the walk that all brace languages share."""
