"""This interpreter's own parser, for small pieces of code. It alone can say that a piece is valid."""

import ast
import warnings

# The code's invalid escapes are not the reader's problem. `catch_warnings` would not be safe in threads.
_FILE_NAME = "<indexed code>"
warnings.filterwarnings("ignore", module=_FILE_NAME)


def syntax_tree(code: str) -> ast.Module | None:
    """None if the code is broken, too deep, or older or newer than this interpreter."""
    try:
        return ast.parse(code, _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
