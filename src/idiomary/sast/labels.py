"""Labels that mean the same in every language. A language gives them to whatever syntax plays that part."""

from xxhash import xxh32_intdigest

LOCAL = "local"  # a read of a variable, whatever its name
BOUND = "local ="
LONG_LITERAL = "literal"
UNNAMED_CALL = "#(#)"
ASSIGNMENT = "# = #"
AWAIT = "await #"
TUPLE = "(#, #)"
LAMBDA = "lambda #: #"  # its body is one expression
CLOSURE = "lambda #:"  # a block that is part of an expression: a function without a name

MODULE, CLASS, FUNCTION = "module", "class #:", "def #:"  # the roots of units
IF, ELSE, FOR, WHILE, MATCH = "if #:", "else #:", "for # in #:", "while #:", "match #:"
WITH = "with #:"  # a block that releases what its header acquires
ELIF, CASE = "elif #:", "case #:"
TRY, EXCEPT, FINALLY = "try #:", "except #:", "finally #:"
ERROR_CHECK = "if # fails:"  # tests an error that a call has returned
DEFER = "defer #"  # a statement whose call is made when the function ends
RETURN, RAISE, BREAK, CONTINUE = "return #", "raise #", "break #", "continue #"
YIELD = "yield #"


def label_id(label: str) -> int:
    """Labels are identified by hash, so that graphs need no shared vocabulary."""
    return xxh32_intdigest(label.encode())
