"""The version of the embedding policy: which paths from a call are embedded, and how they are labelled.

Vectors of two policies cannot be compared, even from the same weights. Raise this with any change to the
policy: it gives every model a new name, and every index is upgraded when it is next opened.
"""

POLICY = 2
