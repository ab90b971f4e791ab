"""The only part of Idiomary that knows Python's grammar and its rules for names."""
