"""What the programmers of TypeScript and JavaScript take for granted."""

import re
from functools import lru_cache

from idiomary.languages.typescript.builtins import GLOBALS, library_types
from idiomary.sast.conventions import Conventions

NODE_MODULES = frozenset(
    """assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector module net os
    path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl sea
    sqlite stream stream/consumers stream/promises stream/web string_decoder test timers timers/promises
    tls trace_events tty url util util/types v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)
_PACKAGE = re.compile(r"(?:@[^/.]*/)?[^/.(\[{]*(?:\.(?:js|io)\b)?")
_OTHER_SPELLINGS = [
    (re.compile(r"(?<![\w$.])(?:new\s+|await\s+|node:|(?:globalThis|window)\.(?=[A-Z]))"), ""),
    (re.compile(r"\.prototype\.|(?<=[\w$])#|\?\."), "."),
    (re.compile(r"^\s*<([\w$.]+)\s*/?>"), r"\1"),
    (re.compile(r"(?<=[\w$])<[^()]*>"), ""),
]
_TESTS = r"(^|/)(__tests__|tests?|e2e|cypress)/|[.-](test|spec|cy|test-d|tst)\.[cm]?[jt]sx?$"


@lru_cache(maxsize=4096)
def _library_of(name: str) -> str:
    found = _PACKAGE.match(name)
    return found[0] if found else name


def _respell(query: str) -> str:
    for pattern, replacement in _OTHER_SPELLINGS:
        query = pattern.sub(replacement, query)
    return query


def import_statement(name: str, target: str) -> str:
    """One that gives a name its meaning."""
    folder, slash, last = target.rpartition("/")
    module, _, rest = last.partition(".")
    return f'const {name} = require("{folder}{slash}{module}"){"." + rest if rest else ""};'


CONVENTIONS = Conventions(
    builtins=GLOBALS,
    usual_aliases={"React": "react", "_": "lodash"},
    standard_libraries={"builtins", *map(_library_of, NODE_MODULES)},
    popular_libraries=frozenset(),
    library_types=library_types,
    library_of=_library_of,
    is_identifier=lambda word: word.replace("$", "_").removeprefix("#").isidentifier(),
    is_class_name=lambda word: word[:1].isupper() and not word.isupper(),
    is_private=lambda word: word.startswith(("_", "#")),
    is_special=lambda word: word == "constructor" or word.startswith("<"),
    resembles_special=lambda word: word == "constructor" or word.startswith("<"),
    instance="this",
    constructor="constructor",
    decorator_mark="@",
    property_decorators={"get"},
    restating_decorators={"set"},
    no_result=": void",
    stop_words=frozenset({"typescript", "javascript", "js", "ts", "this"}),
    test_support=re.compile(
        rf"{_TESTS}|(^|/)(__mocks__|__fixtures__|fixtures|testing|test-utils)/|\.stories\.\w+$"
    ),
    tests=re.compile(_TESTS),
    vendored=re.compile(r"(^|/)(_?vendor(ed|s)?|third[_-]?party|external)/|(^|/)jquery[\w.-]*\.js$"),
    generated=re.compile(
        r"(^|/)(__generated__|generated)/|[._-](gen|generated|pb|grpc_pb)\.(d\.)?[cm]?[jt]sx?$"
    ),
    label_weights={
        "#.length": 0.4,
        "#.push(#)": 0.6,
        "null": 0.4,
        "undefined": 0.4,
        "if #:": 0.7,
        "return #": 0.5,
        "# as #": 0.3,
        "export #": 0.3,
        "builtins.console.log(#)": 0.3,
        "builtins.Error(#)": 0.5,
    },
    comment="//",
    lexer="typescript",
    has_braces=True,
    path_marks="/@-$~",
    respell=_respell,
)
