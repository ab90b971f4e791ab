"""Examples as they are printed. The pattern is each call of `api`, and any node whose text is named."""

import inspect

import numpy as np
import pytest

from benchmarks.generated import SHAPES
from idiomary.idioms.examples.statements import completed
from idiomary.languages.python.excerpts import cut
from idiomary.languages.python.modules import analyse
from idiomary.sast.excerpts import Home
from idiomary.sast.layout import WIDTH

LONG = " + ".join(f"term{number}" for number in range(60))
NAMES = ", ".join(f"name{number}" for number in range(60))


def excerpt(source, *also, module="main", path="main.py"):
    analysis = analyse(inspect.cleandoc("\n" + source) + "\n", module, path)
    graph = analysis.graph
    anchors = {call.node for call in analysis.calls if call.word == "api"}
    named = {node for node in range(len(graph.nodes)) if graph.text(node) in also}
    statements = set(completed(graph.nodes, np.array(sorted(anchors | named))).tolist())
    return cut(graph, statements, anchors | named, analysis.imports, Home(module, path))


CASES = {
    "re-indented": ("def f():\n\tif a:\n\t\tx = m.api(1)  # why", "x = m.api(1)"),
    "joined": ("x = m.api(\n  1,  # one\n  b=2,\n)", "x = m.api(1, b=2)"),
    "backslash": ("x = a \\\n  + m.api()", "x = a + m.api()"),
    "chain": ("x = (a\n  .b()\n  .api())", "x = a.b().api()"),
    "one-tuple": ("m.api((\n  1,\n))", "m.api((1,))"),
    "one-tuple index": ("m.api(a[\n  1,\n])", "m.api(a[1,])"),
    "gap": ("m.api(1)\nother()\nm.api(2)", "m.api(1)\n...\nm.api(2)"),
    "banner": (f"m.api(1)\n{'#' * 80}\nother()\nm.api(2)", "m.api(1)\n...\nm.api(2)"),
    "no gap": ("m.api(1); m.api(2)\n\n# why\nm.api(3)", "m.api(1)\nm.api(2)\nm.api(3)"),
    "long sum": (f"m.api(b={LONG})", "m.api(b=term0 + term1 + term2 + term3 + term4 + term5 + ...)"),
    "no arguments": (f"m.api({'f' * 50}())", f"m.api({'f' * 50}())"),
    "split string": ('m.api(help=(\n"one "\n"two"))', 'm.api(help="one two")'),
    "guard's exit": (
        "if m.api(p):\n    log(p)\n    return\nm.api(1)",
        "if m.api(p):\n    ...\n    return\nm.api(1)",
    ),
    "handler's exit": (
        "try: a()\nexcept OSError:\n    m.api()\n    raise\nfinally: m.api(1)",
        "try:\n    a()\nexcept OSError:\n    m.api()\n    raise\nfinally:\n    m.api(1)",
    ),
    "long call": (
        f"m.api(f({NAMES}))",
        "m.api(f(name0, name1, name2, name3, name4, name5, name6, name7, ...))",
    ),
    "long list": (f"m.api([{NAMES}])", "m.api([name0, name1, name2, ...])"),
    "long string": ('m.api("""a\n  b""")', 'm.api("""a b ...""")'),
    "many items": (f"x = [{NAMES}, m.api(), a]", "x = [name0, name1, name2, ..., m.api(), ...]"),
    "with": ("with m.api() as f:\n    f.read()", "with m.api() as f:\n    f.read()"),
    "async for": ("async def f():\n    async for a in m.api(): pass", "async for a in m.api():\n    pass"),
    "slice in header": ("if m.api()[1:] == {1: 2}: pass", "if m.api()[1:] == {1: 2}:\n    pass"),
    "lambda in header": ("if m.api(lambda a: a): pass", "if m.api(lambda a: a):\n    pass"),
    "try": (
        "m.api(1)\ntry:\n    m.api(2)\nexcept OSError as e:\n    log(e)\nfinally:\n    end()",
        "m.api(1)\ntry:\n    m.api(2)\nexcept OSError as e:\n    log(e)\nfinally:\n    end()",
    ),
    "except": ("try: a()\nexcept m.api(): b()", "try:\n    a()\nexcept m.api():\n    b()"),
    "elif": ("if a: b()\nelif m.api(): c()\nelse: d()", "if a:\n    b()\nelif m.api():\n    c()"),
    "else": ("if a: m.api(1)\nelse: m.api(2)", "if a:\n    m.api(1)\nelse:\n    m.api(2)"),
    "match": ("match m.api():\n  case [a, 1]: b()", "match m.api():\n    case [a, 1]:\n        b()"),
    "guard": ("match a:\n  case 1 if m.api(): b()", "match a:\n    case 1 if m.api():\n        b()"),
    "decorator": (
        "@m.api(1)  # why\n@other\ndef f(a: int = 1) -> str:\n    return a",
        "@m.api(1)\n@other\ndef f(a: int = 1) -> str:\n    return a",
    ),
    "long signature": (f"def f({NAMES}, a=m.api(1)): pass", "def f(name0, a=m.api(1)):  # ...\n    pass"),
    "base class": ("class A(m.api()):\n    x = 1", "class A(m.api()):\n    x = 1"),
    "f-string": ('print(f"a,  ({m.api(1)!r:>{b}}  #")', 'print(f"a,  ({m.api(1)!r:>{b}}  #")'),
    "f-string over lines": ('print(f"""a\n{m.api(1)}\n""")', 'print(f"""a {m.api(1)} ...""")'),
    "python 2": ("print m.api(1)", "m.api(1)"),
}


@pytest.mark.parametrize("case", CASES)
def test_printing(case):
    source, expected = CASES[case]
    assert excerpt(source).code == expected


def test_a_long_pattern_is_wrapped_not_cut():
    keywords = [f"option_number_{number}={number}" for number in range(6)]
    code = excerpt(f"x = m.api({', '.join(keywords)})", *keywords).code
    assert code == "x = m.api(\n    " + ",\n    ".join(keywords) + ",\n)"
    assert max(map(len, code.split("\n"))) <= WIDTH


def test_a_long_table_is_elided_even_in_the_pattern():
    table = str(list(range(100)))
    assert excerpt(f"m.api({table})", table).code == "m.api([0, 1, 2, ...])"


def test_targets_are_never_elided():
    code = excerpt(f"({NAMES}) = m.api()", "name3").code
    assert "".join(code.split()) == f"({NAMES},)=m.api()".replace(" ", "")


def test_spans_count_characters_and_leave_out_own_names():
    found = excerpt('é = "日本😀" + m.api(größe, mode="ü")', 'mode="ü"', '"ü"')
    assert [found.code[start:end] for start, end in found.shared] == [".api(", 'mode="ü")']


@pytest.mark.parametrize(
    ("source", "imports"),
    [
        ("import m, unused, n as o\nm.api(o.a)", ["import m", "import n as o"]),
        ("from m import api, a, b\napi(b)", ["from m import api, b"]),
        ("import m.a, m.b\nm.b.api()", ["import m.b"]),
        ("import m, a\ndef f(a):\n    m.api(a)", ["import m"]),
        ("import m\ndef f():\n    import n as m\n    m.api()", ["import n as m"]),
        ("from m import *\napi(len)", ["from m import *"]),
        ("def api(): pass\napi()", ["from main import api"]),
        ("from a import api\nfrom b import api\napi()", ["from b import api"]),
        ("from a import api\napi()\nfrom b import api", ["from a import api"]),
        ("import m\nfrom m import m\nm.api()", ["from m import m"]),
        ("import m\nLIMIT = 1\ndef f():\n    m.api(LIMIT)", ["import m", "from main import LIMIT"]),
        ("from a.lambda import m\nm.api()", []),
        ("from&a import m\nm.api()", []),
        ("import m..a\nm.api()", []),
    ],
)
def test_imports_are_those_that_the_code_needs(source, imports):
    assert excerpt(source).imports == imports


@pytest.mark.parametrize("source", ["def api(): pass", "from .m import api", "from .m import *"])
def test_no_import_is_given_from_a_folder_named_like_a_keyword(source):
    assert excerpt(f"{source}\napi()", module="lambda.handler", path="lambda/handler.py").imports == []


@pytest.mark.parametrize(
    ("module", "path"),
    [("tests.util", "tests/util.py"), ("my_tool", "my-tool.py"), ("a", "a.ipynb"), ("setup", "setup.py")],
)
def test_no_import_is_given_from_a_file_that_is_no_library(module, path):
    assert excerpt("def api(): pass\napi()", module=module, path=path).imports == []


def test_long_names_in_a_tuple_of_targets_are_kept():
    names = [letter * 50 for letter in "abcde"]
    code = excerpt(f"({', '.join(names)}), last = m.api()").code
    assert all(name in code for name in names)


@pytest.mark.parametrize("shape", ["list", "dict", "arguments", "keywords"])
def test_a_huge_statement_keeps_its_first_items_and_the_pattern(shape):
    before, _, after = SHAPES[shape](3000).rpartition("json.dumps")
    code = excerpt(f"{before}json.api{after}").code
    assert "json.api(" in code
    assert "..." in code
    assert code.count("\n") < 15
