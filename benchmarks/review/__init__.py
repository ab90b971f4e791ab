"""The figures of `review`, with the matcher and with plain label overlap in its place."""
