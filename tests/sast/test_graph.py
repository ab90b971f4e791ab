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
from idiomary.sast import kinds
from idiomary.sast.python.modules import analyse

AWKWARD = Path(__file__).parent.parent.joinpath("engine/attribution.txt").read_text("utf-8")
VALID = {
    **{module.__name__: inspect.getsource(module) for module in (argparse, dataclasses, tarfile)},
    "random": programs.module(random.Random(0), functions=40),
}


def filled(graph, node):
    return "".join(part if isinstance(part, str) else filled(graph, part) for part in graph.template(node))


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
