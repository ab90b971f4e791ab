"""How APIs are used, read with Python's `ast` alone.

Nothing here imports Idiomary, so a mistake in its graph cannot be shared by the judge of its examples.
"""
