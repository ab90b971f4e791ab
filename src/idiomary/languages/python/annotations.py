"""What a type annotation says about a value. Annotations are read as text, since they may be strings."""

import re

from idiomary.languages.python.scopes import Scope
from idiomary.sast.references import BUILTINS, RECEIVER, extend, last_word, root

_GENERIC = re.compile(r"([\w.]+)(?:\[(.*)\])?")
_NOISE = re.compile(r"#.*|[\s\"'()\\]")
_WRAPPERS = {"Annotated", "ClassVar", "Final", "Required", "NotRequired"}
_CONTAINERS = {"Dict", "FrozenSet", "List", "Set", "Tuple", "Type"}
_ABSTRACT = ("typing.", "typing_extensions.", "collections.abc.", "_typeshed.", "builtins.object")


def described_by(annotation: str, scope: Scope) -> str:
    """A reference to an instance of the one class that the annotation allows, apart from None."""
    return _instance(_NOISE.sub("", annotation), scope)


def returned_by(annotation: str, scope: Scope) -> str:
    """As `described_by`, but a tuple of fixed length gives its elements, joined by commas."""
    text = _NOISE.sub("", annotation)
    match = _GENERIC.fullmatch(text)
    if match and match[2] and last_word(match[1]).lower() == "tuple" and "..." not in match[2]:
        return ",".join(_instance(element, scope) for element in _split(match[2], ",")) + ","
    return _instance(text, scope)


def _instance(text: str, scope: Scope) -> str:
    options = [option for option in _split(text, "|") if option != "None"]
    match = _GENERIC.fullmatch(options[0]) if len(options) == 1 else None
    if not match:
        return ""
    head = root(match[1])
    binding = scope.find(head)
    name = extend(binding.origin, match[1][len(head) :]) if binding.static else ""
    arguments = _split(match[2] or "", ",")
    if name.startswith(_ABSTRACT):
        word = last_word(name)
        if word in ("Optional", "Union"):
            return _instance("|".join(arguments), scope)
        if word in _WRAPPERS:
            return _instance(arguments[0], scope)
        if word == "Self":
            return RECEIVER
        name = BUILTINS + word.lower() if word in _CONTAINERS else ""
    if name == BUILTINS + "type":
        return _instance(arguments[0], scope).removesuffix("()").removeprefix(RECEIVER)
    return extend(name, "()")


def _split(text: str, separator: str) -> list[str]:
    """Split outside brackets."""
    parts: list[str] = []
    depth = 0
    for piece in text.rstrip(separator).split(separator):
        if depth:
            parts[-1] += separator + piece
        else:
            parts.append(piece)
        depth += piece.count("[") - piece.count("]")
    return parts
