"""What a type annotation says about a value. Annotations are read as text, since they may be strings."""

import re
from collections.abc import Iterator

from idiomary.languages.python.containers import CALLABLE, CONTAINERS, CONTEXT_MANAGER, STR, TUPLE
from idiomary.languages.python.scopes import Scope
from idiomary.sast.references import BUILTINS, RECEIVER, either, extend, generic, last_word, root, split

_GENERIC = re.compile(r"([\w.]+)(?:\[(.*)\])?")
_NOISE = re.compile(r"#.*|[\s\"'()\\]")
_MAX_LENGTH = 1000
_WRAPPERS = {"Annotated", "Awaitable", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"}
_SPECIAL_MODULES = ("typing.", "typing_extensions.", "collections.abc.", "_typeshed.", "dataclasses.InitVar")
_CLASSES = {
    **{last_word(name): name for name in CONTAINERS if name.startswith("collections.")},
    **{name: BUILTINS + name.lower() for name in ("Dict", "FrozenSet", "List", "Set", "Tuple", "Type")},
    **{name: f"typing.{name}" for name in ("IO", "BinaryIO", "TextIO")},
    "AbstractSet": "collections.abc.Set",
    "AsyncContextManager": "contextlib.AbstractAsyncContextManager",
    "ContextManager": CONTEXT_MANAGER,
    "DefaultDict": "collections.defaultdict",
    "Deque": "collections.deque",
    "LiteralString": STR[:-2],
    "Match": "re.Match",
    "Pattern": "re.Pattern",
    "Text": STR[:-2],
}
_NOT_TYPES = re.compile(r"\bLiteral\[[^\]]*|\bAnnotated\[(?:[^,\[\]]|\[[^\]]*\])*(,.*)", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(.+?)\1""")
_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def returned_by(annotation: str, scope: Scope) -> str:
    """A reference to an instance of what the annotation allows, apart from None."""
    text = annotation if annotation.isidentifier() else _NOISE.sub("", annotation)
    return _instance(text, scope) if len(text) < _MAX_LENGTH else ""


def described_by(annotation: str, scope: Scope) -> str:
    """As `returned_by`, but `Self` is the class in which it is written."""
    owner = scope if scope.is_class else scope.owner
    reference = returned_by(annotation, scope)
    if RECEIVER not in reference:
        return reference
    return reference.replace(RECEIVER, owner.name + "()") if owner else ""


def quoted_names(annotation: str) -> Iterator[tuple[int, str]]:
    """Each dotted name that an annotation holds in a string, after the offset in bytes of that string."""
    if len(annotation) > _MAX_LENGTH:
        return
    skipped = [match.span(1 if match[1] else 0) for match in _NOT_TYPES.finditer(annotation)]
    for string in _QUOTED.finditer(annotation):
        for name in _NAME.finditer(annotation, *string.span(2)):
            if not any(start <= name.start() < end for start, end in skipped):
                yield len(annotation[: string.start()].encode()), name[0]


def named(dotted: str, scope: Scope) -> str:
    """The reference of a name that is imported or defined, or that is a module's variable."""
    head = root(dotted)
    binding = scope.find(head)
    return extend(binding.origin if binding.static else binding.name, dotted[len(head) :])


def _instance(text: str, scope: Scope) -> str:
    if "|" in text and len(options := split(text, "|")) > 1:
        return _one_of(options, scope)
    match = _GENERIC.fullmatch(text)
    if not match or text == "None":
        return ""
    name = named(match[1], scope)
    arguments = split(match[2].rstrip(","), ",") if match[2] else []
    if name.startswith(_SPECIAL_MODULES):
        word = last_word(name)
        if word in ("Optional", "Union"):
            return _one_of(arguments, scope)
        if word in _WRAPPERS or word == "Coroutine":
            return _one_of(arguments[:1] if word in _WRAPPERS else arguments[2:], scope)
        if word == "Self":
            return RECEIVER
        name = name if name == "collections.abc.Set" else _CLASSES.get(word, "")
    if name == BUILTINS + "type":
        return extend(_one_of(arguments, scope), ".__class__")
    if not name or name == BUILTINS + "object":
        return ""
    if name not in CONTAINERS:
        return name + "()"
    if name in (CALLABLE, TUPLE):
        arguments = arguments[1:] if name == CALLABLE else [each for each in arguments if each != "..."]
    return generic(name, *(_instance(argument, scope) for argument in arguments))


def _one_of(options: list[str], scope: Scope) -> str:
    return either(*(_instance(option, scope) for option in options))
