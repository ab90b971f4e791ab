"""What Go's programmers take for granted."""

import re
from functools import partial

from idiomary.languages.go.packages import import_path, likely_names
from idiomary.languages.go.standard import PACKAGES
from idiomary.sast.conventions import Conventions
from idiomary.sast.library import read_table

_NUMBERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in ("", 8, 16, 32, 64)]
_OTHER_TYPES = "any bool byte comparable complex64 complex128 float32 float64 rune string uintptr"
BASIC_TYPES = frozenset([*_NUMBERS, *_OTHER_TYPES.split()])
_FUNCTIONS = "append cap clear close complex copy delete imag len make max min new panic real recover"
_COMMONPLACE = {
    0.5: ("builtins.append", "builtins.string", "builtins.int", "fmt.Sprintf", "fmt.Println", "fmt.Printf"),
    0.4: ("builtins.len", "builtins.panic", "context.Background", "context.TODO", "log.Printf", "#.Helper"),
    0.2: ("fmt.Errorf", "errors.New", "log.Fatal", "log.Fatalf", "#.Fatal", "#.Fatalf", "#.Errorf"),
}
_RECEIVER = re.compile(r"\(\*?([\w./-]+)\)(?=\.)")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)\[[^\[\]]*\]")


def _respell(query: str) -> str:
    """`(*http.Client).Do` and `http.(*Client).Do` are how Go's tools write a method."""
    return _TYPE_ARGUMENTS.sub("", _RECEIVER.sub(r"\1", query)).lstrip("*&").removesuffix("{}")


CONVENTIONS = Conventions(
    builtins=BASIC_TYPES | {"error", "print", "println", *_FUNCTIONS.split()},
    # Of namesakes, such as the two `template`s, the shortest path is the usual one.
    usual_aliases={
        likely_names(path)[0]: path for path in sorted(PACKAGES, key=len, reverse=True) if "/" in path
    },
    standard_libraries=frozenset(PACKAGES),
    popular_libraries=frozenset(),
    library_types=partial(read_table, __package__),
    library_of=import_path,
    is_identifier=str.isidentifier,
    is_class_name=lambda word: word[:1].isupper(),
    is_private=lambda word: word.isidentifier() and not word[0].isupper(),
    is_special=lambda word: word in ("init", "main"),
    resembles_special=lambda word: False,
    instance="",
    constructor="",
    decorator_mark="",
    property_decorators=frozenset(),
    restating_decorators=frozenset(),
    no_result="",
    stop_words=frozenset({"go", "golang", "func", "ctx", "err"}),
    test_support=re.compile(r"_test\.go$|(^|/)(tests?|testutils?|e2e|integration|mocks?|fakes?)/"),
    tests=re.compile(r"_test\.go$"),
    vendored=re.compile(r"(^|/)(third_?party|forked|Godeps)/"),
    generated=re.compile(r"\.pb(\.\w+)?\.go$|(^|/)zz_generated[^/]*$|[._]gen(erated)?\.go$"),
    label_weights={
        "nil": 0.4,
        "if #:": 0.7,
        "return #": 0.5,
        **{f"{name}(#)": weight for weight, names in _COMMONPLACE.items() for name in names},
    },
    comment="//",
    lexer="go",
    has_braces=True,
    has_detached_methods=True,
    returns_errors=True,
    path_marks="/-~",
    respell=_respell,
)
