"""The walk that the brace languages share. A language subclasses `BraceWalker`, and adds what is its own.

Its graphs have the shape of Python's, with one addition: a block may be part of an expression, as a function
without a name is (`labels.CLOSURE`).
"""

from idiomary.languages.braces.walker.definitions import BraceWalker
from idiomary.languages.braces.walker.dialect import Dialect, handles
from idiomary.languages.braces.walker.scopes import BlockScope

__all__ = ["BlockScope", "BraceWalker", "Dialect", "handles"]
