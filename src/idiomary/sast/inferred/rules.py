"""The parts of a language's object model that resolution needs, as a table that the language fills."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    empty_bases: Set[str]  # classes that add no member worth knowing
    fallback_method: str  # a class that defines it may have any member
    getter_method: str  # an object that defines it hands out something else when it is read as a member
    getter_classes: Set[str]  # library classes that do so
    fluent_methods: Set[str]  # these return their receiver, unless they are known not to
    call_method: str  # what calling an instance calls
    class_member: str  # gives an instance's class
    common_members: Mapping[str, str]  # what these hold on any instance or class
    index_method: str  # what a subscript calls
    iteration: Iterable[str]  # the steps that may lead from an instance of any class to its items
    tuple_class: str  # its arguments are its elements, or one argument stands for them all
    # For each built-in container, what its members give. `{0}` and `{1}` stand for its arguments.
    containers: Mapping[str, Mapping[str, str]]
    lacks: Callable[[str, str], bool]  # whether a class that is not indexed surely has no such member
    # Where the outlines may say what a parameter is given, the nearest place first, or else its usual value.
    suppliers: Callable[[str], tuple[Iterable[str], str]]
