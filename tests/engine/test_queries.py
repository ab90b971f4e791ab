import random

import pytest

from idiomary.engine.names.parsing import MAX_APIS, MAX_LENGTH, names_in, parse
from idiomary.errors import InvalidRequest, NotFound
from idiomary.languages import LANGUAGES

PYTHON = LANGUAGES["python"].conventions
SCIENCE = """
    import json, pickle, itertools, datetime
    import numpy as np, pandas as pd, networkx as graphs
    from os import path
    from sklearn.model_selection import train_test_split
    def run(frame):
        np.mean(a)
        np.linalg.inv(a)
        df = pd.read_csv(a)
        df.groupby("a")
        frame.groupby("b")
        itertools.groupby(a)
        train_test_split(a)
        graphs.shortest_path(a)
        path.join(a, b)
        json.load(a), json.load(b), pickle.load(a)
        datetime.datetime.now().date()
        "a".upper()
        open(a)
"""


@pytest.fixture
def engine(indexed):
    return indexed(SCIENCE)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("np.mean()", ["np.mean"]),
        ("np.mean(", ["np.mean"]),
        ("`np.mean`", ["np.mean"]),
        ("np.mean(f(x), axis=0)", ["np.mean"]),
        ("np.mean(x, axis=0", ["np.mean"]),
        ("print('a) b', \"c\")", ["print"]),
        ("@functools.wraps", ["functools.wraps"]),
        ("Path(a).read_text()", ["Path().read_text"]),
        (" a.b,c.d ,  .e\ta.b", ["a.b", "c.d", ".e"]),
        (["a.b,", "c.d()"], ["a.b", "c.d"]),
    ],
)
def test_names_are_read_as_typed(query, names):
    assert names_in(query, PYTHON) == names


@pytest.mark.parametrize(
    ("query", "read"),
    [
        ("requests.get(timeout=)", ["requests.get(timeout=)"]),
        ("run(command, shell = True", ["run(shell=True)"]),
        (
            "f(a, mode='r, w)', n=-1.5e-3), g(dtype=np.int8)",
            ["f(mode='r, w)', n=-1.5e-3)", "g(dtype=np.int8)"],
        ),
        ("f(g(inner=1), [a, b], key=lambda x: x, size=(1, 2))", ["f(key=, size=)"]),
        ("f(a == b, 'c=d', **rest)", ["f"]),
        ("read_csv(sep=',').groupby(level=0)", ["read_csv().groupby(level=0)"]),
        ("read_csv(sep=',').groupby", ["read_csv().groupby"]),
        ("f(a=) f(b=) f(a=)", ["f(a=, b=)"]),
    ],
)
def test_a_name_comes_with_the_keywords_of_its_own_call(query, read):
    assert list(map(str, parse(query, PYTHON))) == read
    assert parse(read, PYTHON) == parse(query, PYTHON)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" , ", "at least one"),
        ([], "at least one"),
        ("np..mean", "not an API name"),
        ("np.*", "not an API name"),
        ("\ud800", "not an API name"),
        ("a" * (MAX_LENGTH + 1), "the limit is"),
        ([f"f{number}" for number in range(MAX_APIS + 1)], "the limit is"),
    ],
    ids=ascii,
)
def test_malformed_queries_are_refused(query, message):
    with pytest.raises(InvalidRequest, match=message):
        names_in(query, PYTHON)


def test_spellings(engine):
    meanings = {
        "numpy.mean": ("numpy.mean", 1),
        "np.mean": ("numpy.mean", 1),
        "np.linalg.inv": ("numpy.linalg.inv", 1),
        "linalg.inv": ("numpy.linalg.inv", 1),
        "train_test_split": ("sklearn.model_selection.train_test_split", 1),
        "graphs.shortest_path": ("networkx.shortest_path", 1),
        "nx.shortest_path": ("networkx.shortest_path", 1),
        "path.join": ("os.path.join", 1),
        "df.groupby": ("pandas.DataFrame.groupby", 1),
        "DataFrame.groupby": ("pandas.DataFrame.groupby", 1),
        "pd.DataFrame.groupby": ("pandas.DataFrame.groupby", 1),
        "pd.DataFrame().groupby()": ("pandas.DataFrame.groupby", 1),
        ".groupby": (".groupby", 2),
        "datetime.now": ("datetime.datetime.now", 1),
        "str.upper": ("str.upper", 1),
        "open": ("open", 1),
    }
    found = {query: engine.uses(query).apis[0] for query in meanings}
    assert {query: (each.api, each.uses) for query, each in found.items()} == meanings


def test_a_stray_import_does_not_take_over_a_variables_name(indexed):
    engine = indexed(
        {
            "stray.py": "import ax, store\nfrom odd import log\nlog.info(a)\ndef f(store): store.get(a)",
            "plots.py": "def draw(ax):\n    ax.plot(a), ax.plot(b), ax.plot(c)",
            "logs.py": "import logging\ndef f(log: logging.Logger):\n    log.info(a), log.info(b)",
            "cases.py": "from unittest import TestCase\n"
            + "".join(f"class T{n}(TestCase):\n    def t(self): self.assertTrue(a)\n" for n in range(3)),
        }
    )
    meanings = {
        "ax.plot": ("ax.plot", 3),
        "store.get": ("", 0),
        "log.info": ("logging.Logger.info", 2),
        "self.assertTrue": ("unittest.TestCase.assertTrue", 3),
    }
    found = {query: engine.uses(query).apis[0] for query in meanings}
    assert {query: (each.api, each.uses) for query, each in found.items()} == meanings


def test_an_ambiguous_name_says_what_else_exists(engine):
    (reading,) = engine.search("load").apis
    assert (reading.api, reading.uses) == ("json.load", 2)
    assert [(other.name, other.uses) for other in reading.alternatives] == [("pickle.load", 1)]


def test_an_unknown_name_is_never_swapped_but_gets_suggestions(engine):
    nearest = {
        "json.loads": "json.load",
        "np.maen": "numpy.mean",
        "np.Mean": "numpy.mean",
        "torch.mean": "numpy.mean",
        "yaml.load": "json.load",
        "datetime.date": ".date",
        "pd.readcsv": "pandas.read_csv",
        "pandas.Index.groupbi": "itertools.groupby",
        "train_test_splt": "sklearn.model_selection.train_test_split",
    }
    for query, name in nearest.items():
        answer = engine.search(query)
        assert (answer.apis[0].api, answer.idioms) == ("", []), query
        assert name in [suggestion.name for suggestion in answer.apis[0].suggestions], query
    assert engine.search("zzzzzz").apis[0].suggestions == []


def test_a_class_is_looked_for_in_modules_before_variables(indexed):
    engine = indexed("import torch\ntorch.optim.Adam(a)\nlazy().optim.Adam(a)")
    assert engine.uses("optim.Adam").apis[0].api == "torch.optim.Adam"


def test_several_apis_must_meet_in_one_unit(indexed):
    engine = indexed("def a():\n    len(x), abs(x)\ndef b():\n    len(x), min(x)")
    assert [use.line for use in engine.uses("len abs").uses] == [2, 2]
    assert engine.uses("abs min").total == engine.uses("len unknown").total == 0


def test_pages_list_every_use_once(indexed):
    engine = indexed("len(a)\n" * 5)
    lines, token = [], ""
    for _ in range(3):
        page = engine.uses("len", limit=2, page_token=token)
        lines, token = lines + [use.line for use in page.uses], page.next_page_token
    assert (lines, token, page.total) == ([1, 2, 3, 4, 5], "", 5)


def test_bad_options_are_refused(engine):
    for options in ({"k": 0}, {"k": 10**6}, {"method": "guess"}):
        with pytest.raises(InvalidRequest):
            engine.search("open", **options)
    for options in ({"limit": 0}, {"page_token": "-1"}):
        with pytest.raises(InvalidRequest):
            engine.uses("open", **options)
    for options in ({"idiom": "absent"}, {"repositories": ["absent"]}):
        with pytest.raises(NotFound, match="absent"):
            engine.uses("open", **options)


def test_any_text_is_answered_or_refused(engine):
    rng = random.Random(0)
    pieces = ["np", "df", "mean", "open", "self", "DataFrame", "()", "1", *"....(),= '\"@`\0\né%_"]
    queries = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(1500)]
    answered = 0
    for query in [*queries, "a." * 490 + "a", "a()." * 240 + "a", "(" * 999, "('" * 499]:
        try:
            answered += bool(engine.uses(query).apis)
        except InvalidRequest:
            continue
    assert 100 < answered < len(queries)
