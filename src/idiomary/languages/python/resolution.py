"""Python's object model, as far as resolution needs it."""

from idiomary.sast.evaluation import Rules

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
    tuple_instance="builtins.tuple()",
)
