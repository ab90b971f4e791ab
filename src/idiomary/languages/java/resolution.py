"""Java's type system, as far as resolution needs it."""

from collections.abc import Sequence
from functools import partial

from idiomary.sast.graph import Outline
from idiomary.sast.references import ITEM, RECEIVER
from idiomary.sast.typed import notation
from idiomary.sast.typed.resolution import TypedResolver
from idiomary.sast.typed.rules import TypeRules

OBJECT, STRING, BOOLEAN, INT = "java.lang.Object()", "java.lang.String()", "boolean()", "int()"
ARRAY = "<array>"
OBJECT_METHODS = frozenset(
    {"clone", "equals", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait"}
)
NUMBERS = ("byte", "short", "int", "long", "float", "double")  # each widens to those after it

_BOXES = {name: "java.lang." + name.title() for name in (*NUMBERS, "boolean")}
_BOXES |= {"int": "java.lang.Integer", "char": "java.lang.Character"}
_WIDER = {name: NUMBERS[position + 1 :] for position, name in enumerate(NUMBERS)}
_WIDER |= {"char": NUMBERS[2:], "boolean": ()}


def array_of(element: str) -> str:
    return notation.instance(ARRAY, element)


def declare_interface(outline: Outline, name: str, abstract: Sequence[str]) -> None:
    """A lambda may stand for an interface with one abstract method, which it may inherit."""
    if len(abstract) == 1:
        notation.declare_function(outline, f"{name}.{notation.CALL}", abstract[0])
    elif not abstract and outline.classes[name]:
        outline.values[f"{name}.{notation.CALL}"] = []


def _intrinsics() -> dict[str, str]:
    outline = Outline(values={ARRAY + ITEM: [notation.variable("T")], ARRAY + ".length": [INT]})
    notation.declare_class(outline, ARRAY, [], {"T": ""})
    notation.declare_function(outline, ARRAY + ".clone", notation.function(RECEIVER, []))
    outline.values["java.lang.Iterable" + ITEM] = [notation.variable("T")]
    for name in _BOXES:
        notation.declare_class(outline, name, [])
    return dict(notation.library_rows(outline))


RULES = TypeRules(
    root_class=OBJECT[:-2],
    generated_members=True,  # by Lombok and other annotation processors
    declared_calls=True,
    usual_bases={"Exception": "java.lang.Exception()"},
    intrinsics=_intrinsics(),
    array_class=ARRAY,
    conversions=_WIDER | {box: (name, *_WIDER[name]) for name, box in _BOXES.items()},
    boxes=_BOXES,
)
resolver = partial(TypedResolver, rules=RULES)
