"""The role in which a node hangs from its parent."""

BODY = 0
CLAUSE = 1  # else, except and their like
VALUE = 2
TARGET = 3
RECEIVER = 4  # what an attribute, a subscript or a call is applied to
ELEMENT = 5  # an operand whose position means nothing
KEY = 6
KEYWORD = 7
DECORATOR = BASE = 8  # what a definition is made with
SIGNATURE = 9  # defaults and annotations
FIRST = 10  # positions count up from here
LAST = FIRST + 11  # later positions share this slot
