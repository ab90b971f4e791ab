"""Python's object model, as far as resolution needs it."""

import builtins
import collections.abc
from functools import partial

from idiomary.languages.python.containers import CONTAINERS, DICT, STR, TUPLE
from idiomary.languages.python.parameters import suppliers
from idiomary.sast.inferred.resolution import InferringResolver
from idiomary.sast.inferred.rules import Rules
from idiomary.sast.references import ITEM, generic

# The classes of these modules take no new members, so this interpreter's own say what they have.
_CLOSED_MODULES = {"builtins": builtins, "collections": collections, "collections.abc": collections.abc}
_OTHER_VERSIONS = {"decode", "has_key", "iteritems", "iterkeys", "itervalues", "message", "next"}


def _lacks(class_name: str, word: str) -> bool:
    module, _, name = class_name.rpartition(".")
    found = getattr(_CLOSED_MODULES.get(module), name, None)
    # Those that are written in Python may give their instances fields that the class does not show.
    has_fields = name.startswith("User") or name == "ChainMap"
    return isinstance(found, type) and not (has_fields or hasattr(found, word) or word in _OTHER_VERSIONS)


RULES = Rules(
    empty_bases={"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"},
    fallback_method="__getattr__",
    getter_method="__get__",
    getter_classes={
        "builtins.classmethod",
        "builtins.property",
        "builtins.staticmethod",
        "functools.cached_property",
    },
    fluent_methods={"__enter__", "__aenter__"},
    call_method="__call__",
    class_member="__class__",
    common_members={"__dict__": generic(DICT, STR), "__name__": STR, "__module__": STR, "__doc__": STR},
    index_method="__getitem__",
    iteration=(".__next__()", ".__anext__()", ".__iter__()" + ITEM, ".__aiter__()" + ITEM, ".__getitem__()"),
    tuple_class=TUPLE,
    containers=CONTAINERS,
    lacks=_lacks,
    suppliers=suppliers,
)
resolver = partial(InferringResolver, rules=RULES)
