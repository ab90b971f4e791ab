import pytest

from benchmarks.usage.corpus import parse
from benchmarks.usage.excerpts import excerpt
from benchmarks.usage.facts import find_sites
from benchmarks.usage.names import Kind


def facts(code: str, api: str) -> set[str]:
    [site] = [site for site in find_sites(parse(code)) if site.name == api]
    return site.facts


def test_calls_are_named_through_imports_unless_a_variable_hides_them() -> None:
    code = """
import numpy as np, os.path
from json import load as read
from .tools import helper
def f(read):
    read(); np.mean(); os.path.join(); helper(); len(); frame.groupby()
read()
"""
    assert [(site.name, site.kind) for site in find_sites(parse(code))] == [
        ("read", Kind.LOCAL),
        ("numpy.mean", Kind.IMPORTED),
        ("os.path.join", Kind.IMPORTED),
        ("helper", Kind.LOCAL),
        ("len", Kind.BUILTIN),
        (".groupby", Kind.METHOD),
        ("json.load", Kind.IMPORTED),
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("np.f(x, -1, dtype=np.int8)", {"0", "1", "1=-1", "dtype", "dtype=numpy.int8"}),
        ("np.f(..., mode=...)", {"0", "mode"}),
        ("np.f('a string that is too long to matter', 'r')", {"0", "1", "1='r'"}),
        ("np.f(float, *rest, **options)", {"0", "0=float", "*", "**"}),
        ("outer(np.f(inner(deeper()))).after()", {"0", "inner()", "outer()"}),
        ("x = make()\ny = np.f(x)\ny.save()\nshow(y[0])", {"0", "make()", ".save()", "show()"}),
        ("x = make()\nx = 1\ny = np.f(x)\ny = 2\nshow(y)", {"0"}),
        ("x = make()\ny = x\nnp.f(y)", {"0"}),
        ("x = make()\ndef g():\n    np.f(x)", {"0"}),
        ("[np.f(x) for x in make()]\nshow(x)", {"0", "make()"}),
        ("with lock():\n    if ready():\n        first()\n        np.f()", {"ready()"}),
        ("if ready():\n    pass\nelse:\n    np.f()", set()),
        ("for x in np.f():\n    ...\n    first()\n    second()\n    third(x)", {"first()", "third()"}),
        ("with np.f() as x:\n    pass\nx.close()", {".close()"}),
    ],
)
def test_facts_of_a_call(code: str, expected: set[str]) -> None:
    assert facts(f"import numpy as np\n{code}", "numpy.f") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ({6}, "data = json.load(f)"),
        ({3}, "with open(path) as f:\n    ..."),
        ({3, 4, 5}, "with open(path) as f:\n    data = json.load(f)"),
        ({7, 8, 9}, "data = json.load(f)\ndata = None"),
    ],
)
def test_an_excerpt_is_rounded_to_whole_statements(lines: set[int], expected: str) -> None:
    code = """import json
def read(path):
    with open(path) as f:
        try:
            data = json.load(
                f
            )
        except ValueError:
            data = None
"""
    assert excerpt(parse(code), lines) == (expected, ["import json"])
