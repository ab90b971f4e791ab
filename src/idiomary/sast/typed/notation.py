"""How a language with declared types writes its references and outlines.

This extends `references`. `Name()` is always an instance of a type, and a call always has braces:

    java.util.List[shop.Cart()]()              a type, as the instance that has it
    <$T>                                       a type variable; only outlines hold them
    shop.Cart().lines.get{int()}()             a field of an instance, and the result of a call
    net/http.Get{?}().0                        the first of several results; `?` is an unknown argument
    carts.forEach{?}().<argument0>             the type that a call expects of an argument
    ...<argument0>.<parameter1>                and so that of a lambda's parameter
    <first>[shop,java.util].Stack              a name that the first of several scopes supplies

A name may hold any character but white space and `()[]{}<>,;&|=?*`. A word in angle brackets is a member
that the language gives a meaning, such as `Iterable.<item>`. It is declared like any other, and is no API.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from idiomary.sast.graph import Outline
from idiomary.sast.references import RECEIVER, arguments_of, split

UNKNOWN = "?"  # where "" would be lost
SPREAD = "*"  # an argument that stands for any number of them
TARGET = "="  # before a last, extra argument: the type that the call's result must have

# Generic classes that every language has.
FUNCTION, STATIC = "<fn>", "<static>"  # a static method overrides nothing
CLASS, ALIAS = "<class>", "<alias>"
TUPLE = "<tuple>"  # several results; `.0` is the first
RECORD = "<record>"  # a type without a name, whose arguments are `field=type`
REST, OPTIONAL = "<rest>", "<optional>"  # round a parameter's type; for `REST`, that of each argument
FIRST = "<first>"

# Members.
NEW = "<new>"  # a class's constructor. Calling it gives an instance, even if it is not declared
CALL = "<call>"  # what calling an instance calls
VALUE = "<value>"  # the thing itself. A variable that holds `name.<value>` is no alias of `name`
ARGUMENT, PARAMETER = "<argument", "<parameter"

# A call repeats all that leads to it, so a chain of n calls is stored in n² steps.
_MAX_LENGTH = 1500
_MAX_ARGUMENT = 400
_MAX_SUBSTITUTED = 10_000  # types that are made of one another can double in length at each step
_VARIABLE = re.compile(rf"<\$([^>]+)>|{RECEIVER}")

Variables = Mapping[str, str]  # by name, what each stands for; in a declaration, its bound or default


class Signature(NamedTuple):
    variables: Variables
    result: str
    parameters: Sequence[str]
    is_static: bool


def instance(type_name: str, *arguments: str) -> str:
    inside = ",".join(arguments)
    is_told = any(arguments) and len(inside) < _MAX_LENGTH
    return type_name and (f"{type_name}[{inside}]()" if is_told else type_name + "()")


def variable(name: str) -> str:
    return f"<${name}>"


def member(owner: str, word: str) -> str:
    return f"{owner}.{word}" if 0 < len(owner) < _MAX_LENGTH else ""


def first_of(scopes: Sequence[str]) -> str:
    """Modules, classes or instances, as one that has the members of all. It also serves as `A & B`."""
    return scopes[0] if len(scopes) == 1 else f"{FIRST}[{','.join(scopes)}]"


def record(fields: Mapping[str, str]) -> str:
    return instance(RECORD, *(f"{name}={held}" for name, held in fields.items()))


def specialised(callee: str, types: Sequence[str]) -> str:
    """A function with explicit type arguments, to be called."""
    return f"{callee}[{','.join(types)}]" if callee and any(types) else callee


def call(callee: str, arguments: Sequence[str]) -> str:
    if not callee:
        return ""
    room = min(_MAX_ARGUMENT, (_MAX_LENGTH * 2 // 3 - len(callee)) // (len(arguments) or 1))
    told = [each if 0 < len(each) <= room or each == SPREAD else UNKNOWN for each in arguments]
    return f"{callee}{{{';'.join(told)}}}()"


def expected(callee: str, arguments: Sequence[str], position: int, target: str = "") -> str:
    """The type that a call expects of one argument. The others, and `target`, settle its type variables."""
    written = call(callee, arguments)
    return member(aimed(written, target) if written and target else written, f"{ARGUMENT}{position}>")


def aimed(written: str, target: str) -> str:
    """A call whose result must have some type."""
    return f"{written[:-3]}{'' if written.endswith('{}()') else ';'}{TARGET}{target}}}()"


def parameter(function_type: str, position: int) -> str:
    """What a lambda of this type is given. The type may be an interface with one abstract method."""
    return member(function_type, f"{PARAMETER}{position}>")


def closure(parameters: Sequence[str], result: str) -> str:
    """A lambda as an argument: `x -> x.name()` is the generic function from any `X` to `X.name()`."""
    variables, written, depth = {}, [], result.count(FUNCTION)  # a lambda inside this one has a lower count
    for position, each in enumerate(parameters):
        if each.endswith(f"{PARAMETER}{position}>"):
            variables[name := f"{depth}_{position}"] = ""
            result, each = result.replace(each, variable(name)), variable(name)
        written.append(each)
    return function(result if len(result) < _MAX_ARGUMENT * 3 // 4 else "", written, variables)


def function(
    result: str, parameters: Sequence[str], variables: Variables | None = None, *, is_static: bool = False
) -> str:
    """A function's type."""
    return _declaration(STATIC if is_static else FUNCTION, variables, [result, *parameters])


def declare_function(outline: Outline, name: str, function_type: str) -> None:
    """Declare a function, a method, or a further overload of one."""
    known = outline.functions.get(name)
    outline.functions[name] = f"{known}|{function_type}" if known else function_type


def declare_class(
    outline: Outline, name: str, bases: Sequence[str], variables: Variables | None = None
) -> None:
    """Declare a class, an interface or a struct. Its bases are types, and may be those of functions."""
    bases = [base for base in bases if base]
    outline.types[name] = _declaration(CLASS, variables, bases)
    outline.classes[name] = [type_name(base) for base in bases if not base.startswith("<")]


def declare_alias(outline: Outline, name: str, meaning: str, variables: Variables | None = None) -> None:
    """Declare a name for a type. Another name for a name is a value: `outline.values[name] = [other]`."""
    outline.types[name] = _declaration(ALIAS, variables, [meaning])


def library_rows(outline: Outline) -> Iterator[tuple[str, str]]:
    """An outline as rows of `Conventions.library_types`."""
    for name, declared in (outline.functions | outline.types).items():
        yield name + "()", declared
    for name, origins in outline.values.items():
        yield name, origins[0] if len(origins) == 1 else ""


def _declaration(kind: str, variables: Variables | None, types: Sequence[str]) -> str:
    listed = "&".join(f"{name}={bound}" for name, bound in variables.items()) if variables else ""
    return f"{kind}[{','.join([listed, *types])}]()"


@lru_cache(maxsize=1 << 16)
def read_declaration(text: str) -> tuple[Variables, Sequence[str]]:
    """The variables and the types of a function, a class or an alias."""
    listed, *types = arguments_of(text) or [""]
    return dict(each.partition("=")[::2] for each in split(listed, "&") if each), types


def read_signature(text: str) -> Signature:
    variables, types = read_declaration(text)
    return Signature(variables, types[0] if types else "", types[1:], text.startswith(STATIC))


def read_call(reference: str) -> tuple[str, list[str], str]:
    """The callee, the arguments and the target."""
    callee, inside = cut_last(reference[:-2], "{", "}")
    arguments = split(inside, ";", "{}") if inside else []
    target = arguments.pop()[1:] if arguments and arguments[-1].startswith(TARGET) else ""
    return callee, arguments, target


def type_name(type_: str) -> str:
    return cut_last(type_[:-2], "[", "]")[0] if type_.endswith("]()") else type_.removesuffix("()")


def cut_last(text: str, opener: str, closer: str) -> tuple[str, str]:
    """What stands before the brackets that end a text, and what stands inside them."""
    start = text.rfind(opener)
    while start > 0 and text.count(opener, start) < text.count(closer, start):
        start = text.rfind(opener, 0, start)
    return text[: max(start, 0)], text[start + 1 : -1]


def substitute(text: str, values: Variables) -> str:
    """Replace type variables. `RECEIVER` is one too, under its own spelling."""
    if "<$" not in text and RECEIVER not in text:
        return text
    text = _VARIABLE.sub(lambda found: values.get(found[1] or RECEIVER, found[0]) or UNKNOWN, text)
    return text if len(text) < _MAX_SUBSTITUTED else UNKNOWN
