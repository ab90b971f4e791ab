"""Labels that mean the same in every language. A language gives them to whatever syntax plays that part."""

from xxhash import xxh32_intdigest

LOCAL = "local"  # a read of a variable, whatever its name
BOUND = "local ="
LONG_LITERAL = "literal"
UNNAMED_CALL = "#(#)"
ASSIGNMENT = "# = #"
AWAIT = "await #"
TUPLE = "(#, #)"

MODULE, CLASS, FUNCTION = "module", "class #:", "def #:"  # the roots of units
IF, ELSE, FOR, WHILE, MATCH = "if #:", "else #:", "for # in #:", "while #:", "match #:"
WITH = "with #:"  # a block that releases what its header acquires
TRY, EXCEPT = "try #:", "except #:"
RETURN, RAISE, BREAK, CONTINUE = "return #", "raise #", "break #", "continue #"
YIELD = "yield #"


def label_id(label: str) -> int:
    """Labels are identified by hash, so that graphs need no shared vocabulary."""
    return xxh32_intdigest(label.encode())
