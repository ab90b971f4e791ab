"""The parts of a type system that resolution needs, as a table that the language fills."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TypeRules:
    root_class: str = ""  # the ancestor of all classes, if there is one
    # Whether a call counts for the methods that its own overrides. If not, the shallowest hides the rest.
    overrides: bool = True
    virtual_fields: bool = False  # whether fields override too
    ordered_overloads: bool = False  # whether the first that fits is taken, and not the most specific
    # Whether a class outside the standard library may have more members than its source or the table shows.
    generated_members: bool = False
    # Whether only a type that itself declares `<call>` can be called. It may do so as a value, to inherit it.
    declared_calls: bool = False
    # By the end of its name, the ancestor of a class that is neither indexed nor listed.
    usual_bases: Mapping[str, str] = field(default_factory=dict)
    # Rows like those of the library, for types that no one names: `<array>()`, `<array>.<item>`.
    intrinsics: Mapping[str, str] = field(default_factory=dict)
    array_class: str = ""  # an instance of it may be passed for all the arguments of a variadic parameter
    transparent_members: Set[str] = frozenset()  # on a type that lacks one, it gives that type: `<await>`
    # For each primitive type, the types that it converts to, the best first.
    conversions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    boxes: Mapping[str, str] = field(default_factory=dict)  # the class that a type variable takes for one
