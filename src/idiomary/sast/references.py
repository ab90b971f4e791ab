"""References say where a value came from, in terms that need no other file.

A reference is a dotted name in which `()` stands for the result of a call and a number for an unpacked
element: `pandas.read_csv().groupby`, `matplotlib.pyplot.subplots().1`. The empty reference is unknown.
"""

BUILTINS = "builtins."  # where the names live that a language declares by itself
RECEIVER = "<self>"  # as a return type: the class on which the method was called
SUPER = ".<super>"  # a step from an instance to the same instance, seen as one of its ancestors

# Long method chains stop saying anything about types, and would make every reference unique.
_MAX_LENGTH = 240


def extend(reference: str, step: str) -> str:
    """The reference one step on; unknown stays unknown."""
    return reference + step if 0 < len(reference) < _MAX_LENGTH else ""


def agreed(*references: str) -> str:
    """The one reference that is known among alternatives, if there is just one."""
    known = set(references) - {""}
    return known.pop() if len(known) == 1 else ""


def last_word(name: str) -> str:
    return name.rpartition(".")[2]


def root(name: str) -> str:
    return name.partition(".")[0]
