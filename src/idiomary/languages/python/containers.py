"""What Python's own containers hand out, and what the built-in functions make of their arguments."""

from collections.abc import Callable, Sequence

from idiomary.sast.references import ITEM, RECEIVER, arguments_of, class_of, extend, generic

LIST, SET, DICT, TUPLE = (f"builtins.{name}" for name in ("list", "set", "dict", "tuple"))
STR, BYTES = "builtins.str()", "builtins.bytes()"
ITERATOR, CALLABLE = "collections.abc.Iterator", "collections.abc.Callable"
CONTEXT_MANAGER = "contextlib.AbstractContextManager"
ALIAS = "typing.TypeAliasType"  # in an annotation, an instance of it stands for its argument
SLICE = ".__getslice__()"  # no longer a real method, but a slice gives another type than an index

_ITEM = ITEM[1:]
_ITERABLE = {_ITEM: "{0}", "__next__()": "{0}", "__anext__()": "{0}"}
_SAME = dict.fromkeys([SLICE[1:], "__add__()", "__mul__()", "copy()"], RECEIVER)
_SEQUENCE = _ITERABLE | _SAME | dict.fromkeys(["__getitem__()", "pop()", "popleft()"], "{0}")
_SET = _SEQUENCE | dict.fromkeys(["__or__()", "__and__()", "__sub__()"], RECEIVER)
_MAPPING = {
    _ITEM: "{0}",
    **dict.fromkeys(["__getitem__()", "get()", "pop()", "setdefault()"], "{1}"),
    **dict.fromkeys(["__or__()", "copy()"], RECEIVER),
    "keys()": "collections.abc.KeysView[{0}]()",
    "values()": "collections.abc.ValuesView[{1}]()",
    "items()": "collections.abc.ItemsView[builtins.tuple[{0},{1}]()]()",
    "popitem()": "builtins.tuple[{0},{1}]()",
}


def _text(instance: str) -> dict[str, str]:
    pieces = dict.fromkeys(["split()", "rsplit()", "splitlines()"], generic(LIST, instance))
    thirds = dict.fromkeys(["partition()", "rpartition()"], generic(TUPLE, instance))
    return _SAME | pieces | thirds | {"__mod__()": instance}


def _each(module: str, names: str, members: dict[str, str]) -> dict[str, dict[str, str]]:
    return {f"{module}.{name}": members for name in names.split()}


CONTAINERS = {
    LIST: _SEQUENCE,
    TUPLE: _SEQUENCE | dict.fromkeys(_SAME, "builtins.tuple[{0}]()"),  # the elements' positions change
    **_each("builtins", "set frozenset", _SET),
    **_each("collections", "OrderedDict defaultdict Counter ChainMap", _MAPPING),
    **_each("collections.abc", "Mapping MutableMapping", _MAPPING),
    **_each("collections.abc", "Sequence MutableSequence", _SEQUENCE),
    **_each("collections.abc", "Set MutableSet KeysView", _SET),
    **_each(
        "collections.abc", "Iterable Iterator Generator Collection Reversible ValuesView ItemsView", _ITERABLE
    ),
    **_each("collections.abc", "AsyncIterable AsyncIterator AsyncGenerator", _ITERABLE),
    **_each("queue", "Queue SimpleQueue LifoQueue PriorityQueue", {"get()": "{0}", "get_nowait()": "{0}"}),
    **_each("weakref", "WeakKeyDictionary WeakValueDictionary", _MAPPING),
    DICT: _MAPPING,
    "builtins.str": _text(STR) | {_ITEM: STR, "__getitem__()": STR},
    "builtins.bytes": _text(BYTES),
    "collections.deque": _SEQUENCE,
    "asyncio.Queue": {"get()": "{0}", "get_nowait()": "{0}"},
    "contextvars.ContextVar": {"get()": "{0}"},
    "io.TextIOWrapper": {_ITEM: STR, "readlines()": generic(LIST, STR)},
    "re.Pattern": {
        "finditer()": generic(ITERATOR, "re.Match()"),
        "split()": generic(LIST, STR),
        "sub()": STR,
    },
    "re.Match": {"group()": STR, "__getitem__()": STR, "groups()": generic(TUPLE, STR)},
    CONTEXT_MANAGER: {"__enter__()": "{0}", "__aenter__()": "{0}"},
    "contextlib.AbstractAsyncContextManager": {"__aenter__()": "{0}"},
    CALLABLE: {"__call__()": "{0}"},
    ALIAS: {"__call__()": "{0}"},
}


def item_of(iterable: str) -> str:
    """What a loop takes from this. It is taken out at once where that can be done, which keeps it short."""
    class_name = class_of(iterable) if iterable.endswith("]()") else TUPLE
    is_plain = class_name != TUPLE and CONTAINERS.get(class_name, {}).get(_ITEM) == "{0}"
    return arguments_of(iterable)[0] if is_plain else extend(iterable, ITEM)


def element_of(unpacked: str, position: int) -> str:
    """What unpacking, or a subscript that is a number, takes from this."""
    if unpacked.startswith(TUPLE) and position < len(elements := arguments_of(unpacked)):
        return elements[position]
    return extend(unpacked, f".{position}")


def _holding_items(class_name: str, position: int = 0) -> Callable[[Sequence[str]], str]:
    return lambda arguments: generic(class_name, *map(item_of, arguments[position:][:1]))


def _one_item(arguments: Sequence[str]) -> str:
    return item_of(arguments[0]) if len(arguments) == 1 else ""


# What a call gives, from the references to its positional arguments, of which there is at least one.
RESULTS: dict[str, Callable[[Sequence[str]], str]] = {
    **dict.fromkeys(["contextlib.closing", "copy.copy", "copy.deepcopy"], lambda arguments: arguments[0]),
    **dict.fromkeys(["builtins.min", "builtins.max", "random.choice"], _one_item),
    **{name: _holding_items(name) for name in (LIST, SET, TUPLE, "builtins.frozenset", "collections.deque")},
    **dict.fromkeys(["builtins.iter", "builtins.reversed", "itertools.islice"], _holding_items(ITERATOR)),
    "builtins.sorted": _holding_items(LIST),
    "builtins.filter": _holding_items(ITERATOR, 1),
    "builtins.next": lambda arguments: _one_item(arguments[:1]),
    "builtins.enumerate": lambda arguments: generic(ITERATOR, generic(TUPLE, "", item_of(arguments[0]))),
    "builtins.zip": lambda arguments: generic(ITERATOR, generic(TUPLE, *map(item_of, arguments))),
    "builtins.type": lambda arguments: extend(arguments[0], ".__class__") if len(arguments) == 1 else "",
    "collections.defaultdict": lambda arguments: generic(
        "collections.defaultdict", "", extend(arguments[0], "()")
    ),
    "functools.partial": lambda arguments: arguments[0],  # calling it calls that function
}
