"""What Java's programmers take for granted."""

import re
from functools import lru_cache, partial

from idiomary.sast.conventions import Conventions
from idiomary.sast.library import read_table

library_types = partial(read_table, __package__)

_JAVA = "applet awt beans io lang math net nio rmi security sql text time util"
_JAVAX = (
    "accessibility annotation.processing crypto imageio lang management naming net print rmi script "
    "security.auth security.cert security.sasl smartcardio sound sql swing tools transaction.xa xml.catalog "
    "xml.crypto xml.datatype xml.namespace xml.parsers xml.stream xml.transform xml.validation xml.xpath"
)
_STANDARD = frozenset(
    {"java", "jdk", "com.sun.net", "com.sun.source", "org.ietf.jgss", "org.w3c.dom", "org.xml.sax"}
    | {f"java.{name}" for name in _JAVA.split()}
    | {f"javax.{name}" for name in _JAVAX.split()}
)
_POPULAR = frozenset({"junit", "org.hamcrest", "org.junit", "org.mockito", "org.slf4j"})
_PACKAGE = re.compile(r"(?:\.?[a-z_$][\w$]*+(?![({])){1,3}")
_IDENTIFIER = re.compile(r"(?!\d)[\w$]+")
_SPELLINGS = (
    (re.compile(r"\bnew\s+|<[^<>]*(?:<[^<>]*(?:<[^<>]*>[^<>]*)*>[^<>]*)*>|\[\]|::new\b|\.class\b"), ""),
    (re.compile(r"(?<=\w)(?:#|::)(?=\w)|(?<=\w)\$(?=[A-Z])"), "."),
)
# Under `src/main`, a package `test` and a class `SpringBootTest` are there to be used.
_TESTS = re.compile(
    r"(^|/)src/(test|it|testFixtures|\w+Test)/|^([\w.-]+/)?(tests?|tst|javatests)/|[-.]tests?/(test|tst)/"
    r"|^([^s]|s[^r]|sr[^c])*Tests?\.java$"
)
_CHATTER = ("append", "debug", "equals", "format", "info", "length", "print", "println", "size", "toString")


def library_of(name: str) -> str:
    """`java.util` or `com.google.common`: a domain and a product take up to three words of a package."""
    return _library(match[0]) if (match := _PACKAGE.match(name)) else ""


@lru_cache(maxsize=4096)
def _library(package: str) -> str:
    shorter = (".".join(package.split(".")[:length]) for length in (2, 1))
    return next((each for each in shorter if each in _STANDARD or each in _POPULAR), package)


def is_class_name(word: str) -> bool:
    """A word in capitals alone is a constant, unless it is as short as `URL` and `UUID`."""
    return word[:1].isupper() and (not word.isupper() or (len(word) <= 4 and word.isalpha()))


def _respell(query: str) -> str:
    for pattern, replacement in _SPELLINGS:
        query = pattern.sub(replacement, query)
    return query


CONVENTIONS = Conventions(
    builtins=frozenset(),
    usual_aliases={},
    standard_libraries=_STANDARD,
    popular_libraries=_POPULAR,
    library_types=library_types,
    library_of=library_of,
    is_identifier=lambda word: _IDENTIFIER.fullmatch(word) is not None,
    is_class_name=is_class_name,
    is_private=lambda word: word.startswith(("_", "<")) or word in ("internal", "impl"),
    is_special=lambda word: word.startswith("<"),
    resembles_special=lambda word: word == "<new>",
    instance="this",
    constructor="<new>",
    decorator_mark="@",
    property_decorators=frozenset(),
    restating_decorators=frozenset(),
    no_result=" -> void",
    stop_words=frozenset({"java", "this"}),
    test_support=_TESTS,
    tests=_TESTS,
    vendored=re.compile(r"(^|/)(vendor(ed)?|third[-_]?party|shaded|repackaged)/"),
    generated=re.compile(r"(^|/)(generated(-\w+)*|gen|gen-java|src-gen)/|(Grpc|OuterClass|_)\.java$"),
    label_weights={
        "null": 0.4,
        "serialVersionUID =": 0.0,
        "if #:": 0.7,
        "assert #": 0.3,
        "return #": 0.5,
        "java.lang.Override": 0.2,
        "java.lang.SuppressWarnings(#)": 0.1,
        "java.lang.String.format(#)": 0.4,
        "java.lang.System.out.println(#)": 0.4,
        "#.add(#)": 0.6,
        **{f"#.{word}(#)": 0.5 for word in _CHATTER},
    },
    comment="//",
    lexer="java",
    has_braces=True,
    respell=_respell,
    only_methods=True,
)
