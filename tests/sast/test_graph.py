import argparse
import ast
import dataclasses
import inspect
import random
import tarfile
from pathlib import Path

import programs
import pytest

from benchmarks.agreement import disagreement
from idiomary.errors import UnreadableFile
from idiomary.languages.python.modules import analyse
from idiomary.sast import kinds

AWKWARD = Path(__file__).parent.parent.joinpath("engine/attribution.txt").read_text("utf-8")
VALID = {
    **{module.__name__: inspect.getsource(module) for module in (argparse, dataclasses, tarfile)},
    "random": programs.module(random.Random(0), functions=40),
}


def filled(graph, node):
    """The node's own text, with each child's in its place."""
    (position, end), text = graph.span(node), ""
    for child in graph.children(node):
        text += graph.source[position : graph.span(child)[0]].decode() + filled(graph, child)
        position = graph.span(child)[1]
    return text + graph.source[position:end].decode()


def labels(source):
    return analyse(source, "main").graph.nodes["label"].tolist()


@pytest.mark.parametrize("text", [*VALID.values(), AWKWARD], ids=[*VALID, "awkward"])
def test_filling_the_holes_prints_the_source(text):
    graph = analyse(text, "main").graph
    assert filled(graph, 0) == text
    for unit in (graph.nodes["kind"] == kinds.UNIT).nonzero()[0].tolist():
        assert filled(graph, unit) == graph.text(unit)


@pytest.mark.parametrize("name", VALID)
def test_calls_agree_with_pythons_parser(name):
    assert disagreement(VALID[name], ast.parse(VALID[name])) == ""


@pytest.mark.parametrize(
    "text",
    [
        "def f(a: float64[:, ::1], b: Optional[é[:]] = g()) -> int32[:]:\n    h()",
        "a[*g(), *'b', *None]\nfor a in *[g()], *f'{h()}': pass",
        "*(g(),), a\nb = a \\\n  * (g())",
        "from a import exec as run\nb = *[g()], exec in a",
    ],
)
def test_forms_that_the_grammar_lacks_are_read(text):
    assert disagreement(text, ast.parse(text)) == ""


def test_a_module_is_no_use_even_as_a_base_or_a_decorator():
    text = "import os.path, json as js\n@js\nclass Odd(os[0], os.path, js.JSONEncoder): pass"
    assert [use.word for use in analyse(text, "main").other_uses] == ["JSONEncoder"]
    assert disagreement(text, ast.parse(text)) == ""


def test_a_long_run_of_comments_is_read():
    (call,) = analyse("def f():\n    a = 1\n" + "    # b = c(a)\n" * 20_000 + "    len(a)\n", "main").calls
    assert call.reference == "builtins.len"


def test_nonsense_that_would_take_hours_to_parse_is_refused():
    with pytest.raises(UnreadableFile, match="takes too long to parse"):
        analyse("%time " + ";-" * 50_000, "main")


def test_escaped_quotes_outside_any_string_are_passed_over():
    assert analyse("len(a)\n" + "\\'" * 200_000, "main").error_line == 2


@pytest.mark.parametrize("broken", ["os.(a)", "os. .join(a)", "import os.\nos.(a)"])
def test_a_missing_name_is_not_called(broken):
    calls = analyse(f"import os\nos.getcwd()\n{broken}\n", "main").calls
    assert calls[0].reference == "os.getcwd"
    assert all(step.isidentifier() for call in calls for step in call.reference.split("."))


@pytest.mark.parametrize(
    ("text", "exports"),
    [
        ("a = 1", None),
        ("__all__ = []", []),
        ("# See __all__.\n__all__: list[str] = [\n    'a',  # __all__\n]\n__all__ += ('b',)", ["a", "b"]),
        ("__all__ = ['a']; __all__ = ['b']", ["b"]),
        ("__all__ = ['a', b]", None),
        ("__all__ = ['a'] + b.__all__", None),
        ("__all__ = ['a']\n__all__.append('b')", None),
        ("__all__ = ['a']\nif b:\n    __all__ += ['b']", None),
        ("__all__ = ['a']\ndef export(f):\n    __all__.append(f.__name__)", None),
        ("from b import __all__\n__all__ += ['a']", None),
        ("__all__ += ['a']", None),
    ],
)
def test_exports_are_known_only_where_they_are_written_out(text, exports):
    assert analyse(text, "main").outline.exports == exports


def test_a_generator_whose_call_is_not_closed_keeps_its_last_character():
    graph = analyse("x = [f(a for a in b, c.é]\n", "main").graph
    assert "a for a in b, c.é" in map(graph.text, range(len(graph.nodes)))


def test_equal_usage_looks_equal():
    plain = labels("import numpy\nx = numpy.mean(a, 'b')")
    assert plain == labels('import numpy as np\nother = np.mean(\n  (values),  # all\n  "b",\n)')
    assert plain == labels("from numpy import mean as m\nx = m(a, 'b')")
    assert plain != labels("import numpy\nx = numpy.mean(a, 'c')")


def test_data_flows_from_a_binding_to_its_own_reads():
    graph = analyse("x = f()\ng(x)\nx = h()\ng(x)", "main").graph
    steps = graph.nodes["flow"].tolist()
    lines = {n: graph.source.count(b"\n", 0, graph.span(n)[0]) + 1 for n in range(len(steps))}
    flows = [(lines[n], lines[n + step]) for n, step in enumerate(steps) if graph.text(n) == "x"]
    assert flows == [(1, 2), (2, 1), (3, 4), (4, 3)]


@pytest.mark.parametrize(
    "nest",
    [
        lambda depth: "len(" * depth + ")" * depth,
        lambda depth: "len(" + "[" * depth + "]" * depth + ")",
        lambda depth: "len(" + "(1, " * depth + ")" * depth + ")",
        lambda depth: "len(a)" + ".b()" * depth,
        lambda depth: "len(a)" + " + 1" * depth,
        lambda depth: "len(a)" + " if a else b" * depth,
    ],
)
def test_deep_nesting_is_read_or_refused(nest):
    assert analyse(nest(3000), "main").calls[0].word == "len"
    with pytest.raises(UnreadableFile, match="levels deep"):
        analyse(nest(50_000), "main")


def test_mangled_code_is_reported_unless_it_is_read():
    rng = random.Random(0)
    pieces = [*"()[]{}:,.*=@'\"\\#\n\t é", " as ", " if ", "lambda ", "def ", "class ", "import ", 'f"{']
    for _ in range(1500):
        start = AWKWARD.index("\n", rng.randrange(len(AWKWARD) - 400))
        text = AWKWARD[start : start + 400]
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(4) :]
        assert filled(analyse(text, "main").graph, 0) == text


def test_type_parameters_may_have_nested_defaults():
    text = "class A[\n    T: B[Any] = B[\n        dict[str, list[Any]]\n    ]\n](C[T]):\n    f()\n"
    assert analyse(text, "m").error_line == 0


def test_a_tuple_that_begins_with_a_string_is_no_docstring():
    text = 'def f(a):\n    "text", ord(a)\n'
    assert disagreement(text, ast.parse(text)) == ""
