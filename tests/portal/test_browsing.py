"""The engine's queries that the portal needs: complete, profile, source and context."""

import pytest

import idiomary
from idiomary.engine.answers import KeywordCount
from idiomary.engine.context.text import count_tokens
from idiomary.errors import InvalidRequest, NotFound

ANALYSIS = """
    import json
    import os
    import numpy as np
    import pandas as pd
    from sklearn.model_selection import train_test_split

    def analyse(values, frame, parser):
        np.mean(values), np.mean(values, axis=0), np.mean(values, axis=1, keepdims=True, **frame)
        np.median(values), np.median(frame), np.random.rand()
        json.load(values), json.loads(values), json.loads(frame)
        frame.groupby("a"), pd.DataFrame().groupby("b"), parser.add_argument("-v")
        return train_test_split(os.path.join(values), len(values))
    """


def parsers(count):
    """Functions in which `len` is as common as everywhere, and `parse_args` is not."""
    special = "def cli{0}(a):\n    argparse.ArgumentParser(prog='{0}').parse_args(len(a))\n"
    plain = "def other{0}(a):\n    return sorted(a), len(a), max(a, {0})\n"
    return "import argparse\n" + "".join(special.format(n) + plain.format(n) * 5 for n in range(count))


def names(entries):
    return [entry.name for entry in entries]


def test_names_are_completed_as_people_type_them(indexed):
    engine = indexed(ANALYSIS)
    expected = {
        "np.me": ["numpy.mean", "numpy.median"],
        "numpy.": ["numpy.mean", "numpy.median", "numpy.random.rand"],
        "json.lo": ["json.loads", "json.load"],
        "jso": ["json.loads", "json.load"],
        "os.pa": ["os.path.join"],
        ".group": [".groupby"],
        "df.gr": ["pandas.DataFrame.groupby"],
        "parser.a": ["parser.add_argument"],
        "train_t": ["sklearn.model_selection.train_test_split"],
        "dataf": ["pandas.DataFrame"],
        "me": ["numpy.mean", "numpy.median"],
        "le": ["len"],
    } | {nothing: [] for nothing in ("", "zz", "a b", "np..", "(.*", "\ud800", "é.ß")}
    found = {prefix: engine.complete(prefix).apis for prefix in expected}
    assert {prefix: names(apis) for prefix, apis in found.items()} == expected
    assert all(engine.uses(api.name).total == api.uses for apis in found.values() for api in apis)
    assert names(engine.complete("np.", k=1).apis) == ["numpy.mean"]


def test_a_common_variable_is_completed_though_a_module_has_its_name(indexed):
    engine = indexed({"a.py": "import ax\nax.optimise()", "b.py": "def f(ax):\n" + "    ax.plot(a)\n" * 30})
    assert names(engine.complete("ax.").apis) == ["ax.plot", "ax.optimise"]


def test_keywords_are_counted_by_call(indexed):
    (mean,) = indexed(ANALYSIS).profile("np.mean").arguments
    assert (mean.api, mean.calls) == ("numpy.mean", 3)
    assert [(each.name, each.calls) for each in mean.keywords] == [("axis", 2), ("keepdims", 1)]


def test_only_calls_count_towards_keywords(indexed):
    engine = indexed("sorted(a, key=b), map(sorted, a)\ndef f(a):\n    raise KeyError")
    profile = engine.profile("sorted")
    assert [(each.calls, each.keywords) for each in profile.arguments] == [(1, [KeywordCount("key", 1)])]
    assert [each.calls for each in profile.repositories] == [2]
    profile = engine.profile("KeyError")
    assert (profile.companions, profile.arguments[0].calls) == ([], 0)


def test_companions_are_telling_and_can_join_the_query(indexed):
    engine = indexed(one=parsers(4), copy=parsers(2))
    profile = engine.profile("argparse.ArgumentParser")
    assert [(each.name, each.units) for each in profile.companions] == [(".parse_args", 4)]
    assert profile.sampled_units == engine.search("argparse.ArgumentParser .parse_args").total_units == 4
    assert [(each.name, each.calls) for each in profile.repositories] == [("one", 4), ("copy", 2)]
    assert engine.profile("argparse.Nothing").arguments == []


def test_answers_depend_on_neither_storage_nor_other_repositories(indexed, write, tmp_path):
    def answers(engine, **scope):
        return [
            [engine.complete(prefix, **scope) for prefix in ("np.", "par", ".", "ar")],
            [engine.profile(api, **scope) for api in ("argparse.ArgumentParser", "len")],
            engine.context("parse the arguments", **scope),
        ]

    files = {"a.py": parsers(700), "b.py": parsers(700).replace("cli", "tool")}  # more than the sample
    fresh = indexed(one=files)
    updated = idiomary.open(tmp_path / "index")
    other = write({"main.py": "import numpy as np\n" + "np.meshgrid().parse_args()\n" * 9000}, "other")
    updated.index([other, write({"b.py": files["b.py"], "a.py": "import numpy\nnumpy.gone()"}, "one")])
    updated.index(write(files, "one"))
    assert fresh.profile("argparse.ArgumentParser").sampled_units == 1000
    assert answers(updated, repositories=["one"]) == answers(fresh)


def test_source_is_the_indexed_text_with_its_commit(engine, index):
    file = engine.source("shop", "shop/api.py")
    assert file.text == (index.parent / "shop/shop/api.py").read_text()
    assert file.url == f"https://github.com/acme/shop/blob/{file.commit}/shop/api.py#L1"
    cells = engine.source("shop", "sales.ipynb").cells
    assert [(cell.number, cell.first_line) for cell in cells] == [(2, 1), (3, 3)]


@pytest.mark.parametrize("path", ["secrets.txt", "../vault/vault/keys.py", "<script>.ipynb", "shop", ""])
def test_source_serves_only_indexed_files(engine, path):
    with pytest.raises(NotFound, match="is indexed"):
        engine.source("shop", path)


def test_context_keeps_to_its_budget_and_names_its_sources(engine):
    answers = {
        budget: engine.context("load a json file", budget=budget) for budget in (1, 60, 150, 400, 3000)
    }
    for budget, answer in answers.items():
        assert count_tokens(answer.text) == answer.tokens <= budget
        for example in (example for entry in answer.entries for example in entry.examples):
            assert example.code in answer.text
            assert example.sources[0].path in answer.text
    assert (answers[1].text, answers[1].note) == ("", "Nothing fits in this budget; raise it.")
    assert len({entry.api: entry.examples for entry in answers[3000].entries}["json.load"]) > 1
    with pytest.raises(InvalidRequest, match="budget"):
        engine.context("load a json file", budget=0)
