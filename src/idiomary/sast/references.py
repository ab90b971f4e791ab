"""References say where a value came from, in terms that need no other file.

A reference is a dotted name in which `()` stands for the result of a call and a number for an unpacked
element: `pandas.read_csv().groupby`, `matplotlib.pyplot.subplots().1`. The empty reference is unknown.

One that starts with a *generic* instance says what that holds, as references in brackets:
`builtins.dict[builtins.str(),shop.Cart()]().values`. A value that may be one of several is written likewise.
"""

from collections.abc import Iterator
from itertools import accumulate, zip_longest

BUILTINS = "builtins."  # where the names live that a language declares by itself
RECEIVER = "<self>"  # in a return type: the instance on which the method was called
SUPER = ".<super>"  # a step from an instance to the same instance, seen as one of its ancestors
ITEM = ".<item>"  # a step to what a loop over the value takes from it
EITHER = "<either>"  # the generic class whose instance is one of its arguments

# Long method chains stop saying anything about types, and would make every reference unique.
_MAX_LENGTH = 240
_MAX_GENERIC_LENGTH = 600
_TOO_MANY = EITHER + "()"  # unknown, but one more alternative does not make it known


def extend(reference: str, step: str) -> str:
    """The reference one step on; unknown stays unknown."""
    if 0 < len(reference) < _MAX_LENGTH or ("[" in reference and len(reference) < _MAX_GENERIC_LENGTH):
        return reference + step
    return ""


def generic(class_name: str, *arguments: str) -> str:
    """An instance of a class, with what is known of its contents."""
    inside = ",".join(arguments)
    is_told = any(arguments) and len(inside) < _MAX_GENERIC_LENGTH // 2
    return f"{class_name}[{inside}]()" if is_told else class_name + "()"


def class_of(instance: str) -> str:
    return instance.partition("[")[0] if instance.endswith("]()") else instance.removesuffix("()")


def arguments_of(instance: str) -> list[str]:
    return split(instance[instance.find("[") + 1 : -3], ",") if instance.endswith("]()") else []


def options_of(reference: str) -> list[str]:
    """The known references that this may be."""
    if reference.startswith(EITHER) and reference.endswith("]()"):
        return arguments_of(reference)
    return [reference] if reference else []


def either(*references: str) -> str:
    """One reference for alternatives. Unknown ones are left out, and instances of one class are merged."""
    known = set(references)
    known.discard("")
    if len(known) < 2:
        return known.pop() if known else ""
    merged: dict[str, str] = {}
    for option in sorted({option for reference in known for option in options_of(reference)}):
        key = class_of(option) + "()" if option.endswith("]()") else option
        if (other := merged.setdefault(key, option)) != option:
            pairs = zip_longest(arguments_of(other), arguments_of(option), fillvalue="")
            merged[key] = generic(class_of(option), *(either(*pair) for pair in pairs))
    inside = ",".join(merged.values())
    if len(merged) == 1:
        return inside
    return _TOO_MANY if _TOO_MANY in known or len(inside) > _MAX_GENERIC_LENGTH else f"{EITHER}[{inside}]()"


def split(text: str, separator: str, brackets: str = "[]") -> list[str]:
    """Split outside brackets."""
    opener, closer = brackets[0], brackets[1]
    if opener not in text:
        return text.split(separator)
    parts: list[str] = []
    depth = 0
    for piece in text.split(separator):
        if depth:
            parts[-1] += separator + piece
        else:
            parts.append(piece)
        depth += piece.count(opener) - piece.count(closer)
    return parts


def last_word(name: str) -> str:
    return name.rpartition(".")[2]


def owner_of(name: str) -> str:
    return name.rpartition(".")[0]


def paths_to(name: str) -> Iterator[str]:
    """`a`, `a.b` and `a.b.c`."""
    return accumulate(name.split("."), "{}.{}".format)


def root(name: str) -> str:
    return name.partition(".")[0]
