"""This interpreter's own parser, for small pieces of code. It alone can say that a piece is valid."""

import ast
import warnings

# The code's invalid escapes are not the reader's problem. `catch_warnings` would not be safe in threads.
_FILE_NAME = "<indexed code>"
warnings.filterwarnings("ignore", module=_FILE_NAME)
# `analyse` raises the recursion limit, and Python 3.11 then crashes on a sum of some 100,000 terms.
_MAX_LENGTH = 30_000


def syntax_tree(code: str) -> ast.Module | None:
    """None if the code is broken, too long or deep, or older or newer than this interpreter."""
    if len(code) > _MAX_LENGTH:
        return None
    try:
        return ast.parse(code, _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
