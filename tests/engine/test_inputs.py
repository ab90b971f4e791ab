"""Awkward but ordinary projects, each with the model-labelled uses that it must yield."""

import json
from pathlib import Path

import pytest

import idiomary

CASES = sorted(path.parent for path in Path(__file__).parent.parent.glob("inputs/*/expect.json"))


def place(use):
    return f"{use.path}:{use.cell}:{use.line}" if use.cell else f"{use.path}:{use.line}"


def group_of(use):
    return "calls" if use.kind == "call" else "references"


def test_the_cases_are_there():
    assert len(CASES) >= 30


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_uses(case, tmp_path):
    expected = json.loads((case / "expect.json").read_text("utf-8"))
    engine = idiomary.open(tmp_path / "index")
    engine.index(case)
    assert expected["calls"]
    for group in ("calls", "references"):
        wanted = expected.get(group, {})
        found = {
            api: {place(use) for use in engine.uses(api, limit=1000).uses if group_of(use) == group}
            for api in wanted
        }
        assert found == {api: set(places) for api, places in wanted.items()}


@pytest.mark.parametrize("name", ["plots.ipynb", "PLOTS.IPYNB"])
def test_a_notebook_is_one_module_with_lines_counted_by_cell(name, write, tmp_path):
    cells = [
        ("markdown", "json.load(f)"),
        ("code", "%matplotlib inline\nimport json"),
        ("code", "%%bash\njson.load(f)"),
        ("code", "json.load(f"),
        ("code", "%%time\nfiles = !ls\nawait json.load(f)"),
        ("code", "json.load?\n%timeit -n 1 json.load(f)"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    engine = idiomary.open(tmp_path / "index")
    engine.index(write({name: json.dumps(notebook)}) / name)
    assert [(use.cell, use.line) for use in engine.uses("json.load").uses] == [(5, 3), (6, 2)]
