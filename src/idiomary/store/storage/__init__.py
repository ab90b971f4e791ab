"""Where an index's files lie: in a folder or a bucket."""
