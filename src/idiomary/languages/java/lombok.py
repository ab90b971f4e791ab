"""Declare the members that Lombok's annotations generate. No source shows them, and much code calls them."""

from collections.abc import Set

from idiomary.languages.java.resolution import BOOLEAN
from idiomary.sast.graph import Outline
from idiomary.sast.references import last_word
from idiomary.sast.typed.notation import declare_class, declare_function, function

_LOGGERS = {
    "CommonsLog": "org.apache.commons.logging.Log()",
    "Log": "java.util.logging.Logger()",
    "Log4j2": "org.apache.logging.log4j.Logger()",
    "Slf4j": "org.slf4j.Logger()",
}
_BUILDERS = {"Builder", "SuperBuilder"}


def declare_for_class(outline: Outline, name: str, annotations: Set[str]) -> str:
    """Return the type of its field `log`, if it gets one."""
    if annotations & _BUILDERS:
        builder = _builder(name)
        declare_class(outline, builder, [])
        declare_function(outline, name + ".builder", function(builder + "()", [], is_static=True))
        declare_function(outline, name + ".toBuilder", function(builder + "()", []))
        declare_function(outline, builder + ".build", function(name + "()", []))
    return next((logger for mark, logger in _LOGGERS.items() if mark in annotations), "")


def declare_for_field(outline: Outline, owner: str, word: str, type_: str, annotations: Set[str]) -> None:
    """`annotations` are the field's and its class's."""
    is_flag = type_ == BOOLEAN
    stem = (
        word[2:] if is_flag and word.startswith("is") and word[2:3].isupper() else word[:1].upper() + word[1:]
    )
    if annotations & {"Data", "Getter", "Value"}:
        declare_function(outline, f"{owner}.{'is' if is_flag else 'get'}{stem}", function(type_, []))
    if annotations & {"Data", "Setter"}:  # `@Accessors(chain = true)` has it return its receiver
        declare_function(outline, f"{owner}.set{stem}", function(owner + "()", [type_]))
    if "With" in annotations:
        declare_function(outline, f"{owner}.with{stem}", function(owner + "()", [type_]))
    if annotations & _BUILDERS:
        declare_function(outline, f"{_builder(owner)}.{word}", function(_builder(owner) + "()", [type_]))


def _builder(class_name: str) -> str:
    return f"{class_name}.{last_word(class_name)}Builder"
