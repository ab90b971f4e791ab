"""What Python's programmers take for granted."""

import builtins
import re
import sys
from functools import partial

from idiomary.sast.conventions import Conventions
from idiomary.sast.library import read_table
from idiomary.sast.references import root

_PYTHON_2_BUILTINS = {"basestring", "cmp", "execfile", "long", "raw_input", "unichr", "unicode", "xrange"}
_COMMONPLACE_BUILTINS = ("len", "isinstance", "print", "str", "int", "list", "super")

CONVENTIONS = Conventions(
    builtins=frozenset({*dir(builtins), *_PYTHON_2_BUILTINS, "__file__"} - {"_"}),
    usual_aliases={
        "F": "torch.nn.functional",
        "df": "pandas.DataFrame",
        "nn": "torch.nn",
        "np": "numpy",
        "nx": "networkx",
        "pd": "pandas",
        "plt": "matplotlib.pyplot",
        "sns": "seaborn",
        "tf": "tensorflow",
    },
    standard_libraries=sys.stdlib_module_names,
    popular_libraries={"matplotlib", "numpy", "pandas", "requests", "torch", "yaml"},
    library_types=partial(read_table, __package__),  # made from type stubs by scripts/library_types.py
    library_of=root,
    is_identifier=str.isidentifier,
    is_class_name=lambda word: word[:1].isupper(),
    is_private=lambda word: word.startswith("_"),
    is_special=lambda word: word.startswith("__") and word.endswith("__"),
    resembles_special=lambda word: word.endswith("__"),
    instance="self",
    constructor="__init__",
    decorator_mark="@",
    property_decorators={"property", "cached_property"},
    restating_decorators={"overload", "setter", "deleter"},
    no_result=" -> None",
    stop_words=frozenset({"python", "self", "cls"}),
    test_support=re.compile(
        r"(^|/)((\w*_)?tests?/|testing/|tests?(_[^/]*)?\.py$|conftest\.py$)|_tests?\.py$"
    ),
    # `django/test` and `numpy/testing` are there to be called.
    tests=re.compile(r"(^|/)(tests/|tests?(_[^/]*)?\.py$|conftest\.py$)|_tests?\.py$|^test/"),
    vendored=re.compile(r"(^|/)_?(vendor(ed)?|third_?party(_files)?|extern(als)?)/"),
    generated=re.compile(r"_pb2(_grpc)?\.py$|(^|/)migrations/\d"),
    label_weights={
        "#.shape": 0.4,
        "#.append(#)": 0.6,
        "#.format(#)": 0.4,
        "None": 0.4,
        "if #:": 0.7,
        "assert #": 0.3,
        "return #": 0.5,
        "builtins.range(#)": 0.3,
        **{f"builtins.{name}(#)": 0.5 for name in _COMMONPLACE_BUILTINS},
    },
    comment="#",
    lexer="python",
)
