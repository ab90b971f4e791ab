"""Examples as they are printed. The pattern is each call of `api`, and any node whose text is named."""

import inspect

import pytest

from idiomary.languages.python.excerpts import cut
from idiomary.languages.python.modules import analyse
from idiomary.sast.layout import WIDTH

LONG = "+".join(f"term{number}" for number in range(20))
NAMES = ", ".join(f"name{number}" for number in range(30))


def excerpt(source, *also):
    analysis = analyse(inspect.cleandoc("\n" + source) + "\n", "main")
    graph = analysis.graph
    anchors = {call.node for call in analysis.calls if call.word == "api"}
    named = {node for node in range(len(graph.nodes)) if graph.text(node) in also}
    return cut(graph, [anchors | named], analysis.imports)


CASES = {
    "re-indented": ("def f():\n\tif a:\n\t\tx = m.api(1)  # why", "x = m.api(1)"),
    "joined": ("x = m.api(\n  1,  # one\n  b=2,\n)", "x = m.api(1, b=2)"),
    "backslash": ("x = a \\\n  + m.api()", "x = a + m.api()"),
    "chain": ("x = (a\n  .b()\n  .api())", "x = (a.b().api())"),
    "one-tuple": ("m.api((\n  1,\n))", "m.api((1,))"),
    "one-tuple index": ("m.api(a[\n  1,\n])", "m.api(a[1,])"),
    "gap": ("m.api(1)\nother()\nm.api(2)", "m.api(1)\n...\nm.api(2)"),
    "banner": (f"m.api(1)\n{'#' * 80}\nother()\nm.api(2)", "m.api(1)\n...\nm.api(2)"),
    "no gap": ("m.api(1); m.api(2)\n\n# why\nm.api(3)", "m.api(1)\nm.api(2)\nm.api(3)"),
    "long argument": (f"m.api({LONG}, b=1)", "m.api(..., b=1)"),
    "long keyword": (f"m.api(b={LONG})", "m.api(b=...)"),
    "long call": (f"m.api(f({NAMES}))", "m.api(f(...))"),
    "long list": (f"m.api([{NAMES}])", "m.api([...])"),
    "long string": ('m.api("""a\n  b""")', "m.api(...)"),
    "many items": (f"x = [{NAMES}, m.api(), a]", "x = [..., m.api(), ...]"),
    "with": ("with m.api() as f:\n    f.read()", "with m.api() as f:\n    ..."),
    "async for": ("async def f():\n    async for a in m.api(): pass", "async for a in m.api():\n    ..."),
    "slice in header": ("if m.api()[1:] == {1: 2}: pass", "if m.api()[1:] == {1: 2}:\n    ..."),
    "lambda in header": ("if m.api(lambda a: a): pass", "if m.api(lambda a: a):\n    ..."),
    "try": (
        "m.api(1)\ntry:\n    m.api(2)\nexcept OSError as e:\n    log(e)\nfinally:\n    end()",
        "m.api(1)\ntry:\n    m.api(2)\nexcept OSError as e:\n    ...",
    ),
    "except": ("try: a()\nexcept m.api(): b()", "try:\n    ...\nexcept m.api():\n    ..."),
    "elif": ("if a: b()\nelif m.api(): c()\nelse: d()", "if a:\n    ...\nelif m.api():\n    ..."),
    "else": ("if a: m.api(1)\nelse: m.api(2)", "if a:\n    m.api(1)\nelse:\n    m.api(2)"),
    "match": ("match m.api():\n  case [a, 1]: b()", "match m.api():\n    case [a, 1]:\n        ..."),
    "guard": ("match a:\n  case 1 if m.api(): b()", "match a:\n    case 1 if m.api():\n        ..."),
    "decorator": (
        "@m.api(1)  # why\n@other\ndef f(a: int = 1) -> str:\n    return a",
        "@m.api(1)\n@other\ndef f(a: int = 1) -> str:\n    ...",
    ),
    "long signature": (f"def f({NAMES}, a=m.api(1)): pass", "m.api(1)"),
    "base class": ("class A(m.api()):\n    x = 1", "class A(m.api()):\n    ..."),
    "f-string": ('print(f"a,  ({m.api(1)!r:>{b}}  #")', 'print(f"a,  ({m.api(1)!r:>{b}}  #")'),
    "f-string over lines": ('print(f"""a\n{m.api(1)}\n""")', "m.api(1)"),
    "python 2": ("print m.api(1)", "m.api(1)"),
}


@pytest.mark.parametrize("case", CASES)
def test_printing(case):
    source, expected = CASES[case]
    assert excerpt(source).code == expected


def test_a_long_pattern_is_wrapped_not_cut():
    keywords = [f"option_number_{number}={number}" for number in range(6)]
    code = excerpt(f"x = m.api({', '.join(keywords)})", *keywords).code
    assert code == "x = m.api(\n    " + ",\n    ".join(keywords) + "\n)"
    assert max(map(len, code.split("\n"))) <= WIDTH


def test_a_long_table_is_elided_even_in_the_pattern():
    table = str(list(range(100)))
    assert excerpt(f"m.api({table})", table).code == "m.api([...])"


def test_targets_are_never_elided():
    code = excerpt(f"({NAMES}) = m.api()", "name3").code
    assert "".join(code.split()) == f"({NAMES})=m.api()".replace(" ", "")


def test_spans_count_characters_and_leave_out_own_names():
    found = excerpt('é = "日本😀" + m.api(größe, mode="ü")', 'mode="ü"', '"ü"')
    assert [found.code[start:end] for start, end in found.shared] == [".api(", 'mode="ü")']


@pytest.mark.parametrize(
    ("source", "imports"),
    [
        ("import m, unused, n as o\nm.api(o.a)", ["import m", "import n as o"]),
        ("from m import api, a, b\napi(b)", ["from m import api", "from m import b"]),
        ("import m.a, m.b\nm.b.api()", ["import m.b"]),
        ("import m, a\ndef f(a):\n    m.api(a)", ["import m"]),
        ("import m\ndef f():\n    import n as m\n    m.api()", ["import n as m"]),
        ("from m import *\napi(len)", ["from m import *"]),
        ("def api(): pass\napi()", ["from main import api"]),
        ("from a.lambda import m\nm.api()", []),
        ("from&a import m\nm.api()", []),
        ("import m..a\nm.api()", []),
    ],
)
def test_imports_are_those_that_the_code_needs(source, imports):
    assert excerpt(source).imports == imports


@pytest.mark.parametrize("source", ["def api(): pass", "from .m import api", "from .m import *"])
def test_no_import_is_given_from_a_folder_named_like_a_keyword(source):
    analysis = analyse(f"{source}\napi()\n", "lambda.handler")
    assert cut(analysis.graph, [{analysis.calls[0].node}], analysis.imports).imports == []


def test_long_names_in_a_tuple_of_targets_are_kept():
    names = [letter * 50 for letter in "abcde"]
    code = excerpt(f"({', '.join(names)}), last = m.api()").code
    assert all(name in code for name in names)


def test_unconnected_trees_each_lose_the_blocks_round_them():
    analysis = analyse("if a:\n    m.first()\nfor b in c:\n    m.second(b)\n", "main")
    trees = [{call.node} for call in analysis.calls]
    assert cut(analysis.graph, trees, []).code == "m.first()\n...\nm.second(b)"
