"""The global names, and the types that syntax alone makes."""

from collections.abc import Iterator, Set
from functools import cached_property

from idiomary.sast.library import read_table
from idiomary.sast.references import BUILTINS

ARRAY, FUNCTION, OBJECT, PROMISE, RECORD = (
    BUILTINS + name for name in ("Array", "Function", "Object", "Promise", "Record")
)
BIGINT, BOOLEAN, NUMBER, REGEXP, STRING, SYMBOL = (
    f"{BUILTINS}{name}()" for name in ("BigInt", "Boolean", "Number", "RegExp", "String", "Symbol")
)
PRIMITIVES = {"bigint": BIGINT, "boolean": BOOLEAN, "number": NUMBER, "string": STRING, "symbol": SYMBOL}
# People ask for `Array.map`, whether or not the array may be changed.
MUTABLE = {f"{BUILTINS}Readonly{name}": BUILTINS + name for name in ("Array", "Map", "Set")}

# Members that the language gives a meaning.
AWAITED, INDEX, ITEM = "<await>", "<index>", "<item>"
GUARDED = "<guarded>"  # of a type guard's result: the type that it tests for
NARROWED = "<narrowed>"  # a generic class: what is left of the second type, once it is known to be the first
DEFAULT = "default"  # A module's own name stands for this export, if it has one.
NAMESPACE = "<namespace>"  # the module itself, all the same


def library_types() -> dict[str, str]:
    """`scripts/typescript_library.py` makes `library.tsv` from the names and types in two packages.

    They are TypeScript (Apache-2.0, copyright Microsoft Corporation) and @types/node (MIT, copyright
    Microsoft Corporation and the contributors to DefinitelyTyped).
    """
    return read_table(__package__)


class _Globals(Set[str]):
    """The names that the language, browsers and Node.js declare. They are read when first needed."""

    @cached_property
    def _names(self) -> frozenset[str]:
        names = (name for name in library_types() if name.startswith(BUILTINS))
        return frozenset(name.split(".")[1].removesuffix("()") for name in names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


GLOBALS = _Globals()
