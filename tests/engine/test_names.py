"""What a typed name means."""

import pytest

from idiomary.engine.names.finding import find
from idiomary.engine.names.meanings import Meanings
from idiomary.engine.names.readings import Names
from idiomary.store.filters import Filter

FRAMEWORK = {
    "kit/__init__.py": "",
    "kit/base.py": """
        class BaseCommand:
            def handle(self): pass
            def report(self): pass
            def close(self): pass
        def audited(function): return function
        class Failure(Exception): pass
        connection = connect()
    """,
    "main.py": """
        import os, numpy as np, pandas as pd, matplotlib.pyplot as plt
        from torch import nn
        from kit.base import BaseCommand, Failure, audited, connection
        class Net(nn.Module):
            def close(self): pass
        class Send(BaseCommand):
            @audited
            def handle(self):
                raise Failure
        class Sweep(BaseCommand): pass
        def run(df: pd.DataFrame, command: Sweep, other):
            plt.rcParams["a"] = df.loc[np.newaxis], os.environ["A"]
            command.report(), Send().report(), command.handle()
            other.handle(), other.handle(now=True), other.close()
            connection.close(), os.close(a)
    """,
}


def read(engine, query, **filters):
    (reading,), _ = find(engine.corpus().filtered(Filter(**filters)), query)
    return reading


def meaning(engine, query, **filters):
    reading = read(engine, query, **filters)
    return reading.api, reading.uses


def listed(entries):
    return [(entry.name, entry.uses) for entry in entries]


def possible(engine, query):
    corpus = engine.corpus()
    return sum(map(len, Names(corpus).possible(find(corpus, query)[1].apis[0])))


def test_every_kind_of_use_is_found_and_completed(indexed):
    engine = indexed(FRAMEWORK)
    expected = {
        "nn.Module": ("torch.nn.Module", 1),
        "df.loc": ("pandas.DataFrame.loc", 1),
        "np.newaxis": ("numpy.newaxis", 1),
        "plt.rcParams": ("matplotlib.pyplot.rcParams", 1),
        "os.environ": ("os.environ", 1),
        "BaseCommand": ("kit.base.BaseCommand", 2),
        "@audited": ("kit.base.audited", 1),
        "Failure": ("kit.base.Failure", 1),
        "BaseCommand.handle": ("kit.base.BaseCommand.handle", 2),
    }
    assert {query: meaning(engine, query) for query in expected} == expected
    for query, entry in expected.items():
        assert entry in listed(engine.complete(query[:-1]).apis), query
    assert listed(engine.complete("BaseCommand.").apis) == [
        ("kit.base.BaseCommand.handle", 2),
        ("kit.base.BaseCommand.report", 2),
    ]


def test_an_inherited_method_goes_by_its_definer_unless_a_subclass_is_named(indexed):
    engine = indexed(FRAMEWORK)
    assert meaning(engine, "command.report") == ("kit.base.BaseCommand.report", 2)
    assert meaning(engine, "Sweep.report") == meaning(engine, "main.Sweep.report") == ("main.Sweep.report", 1)


def test_unknown_receivers_are_possible_uses(indexed):
    engine = indexed(FRAMEWORK)
    expected = {"BaseCommand.handle": 2, "BaseCommand.handle(now=)": 1, "BaseCommand.report": 0}
    expected |= {"kit.base.BaseCommand.close": 2, ".handle": 0, "other.handle": 0, "os.close": 0}
    assert {query: possible(engine, query) for query in expected} == expected
    unsure = read(engine, "kit.base.BaseCommand.close")
    assert (unsure.api, unsure.uses, listed(unsure.alternatives)) == (unsure.query, 0, [(".close", 2)])


def test_a_short_name_finds_a_member_that_has_only_possible_uses(indexed):
    saving = """
        class Base:
            def recover(self): pass
        class Saver(Base):
            def save(self): pass
        class Other(Base):
            def save(self): pass
    """
    engine = indexed({"saving.py": saving, "main.py": "def run(it): it.save(), it.recover(), it.lose()"})
    for query in ("Saver.save", "saving.Saver.save", "Saver.recover", "Base.recover"):
        name = "saving." + query.removeprefix("saving.")
        # Neither `save` overrides anything, so neither is a use, certain or possible.
        assert (meaning(engine, query), possible(engine, query)) == ((name, 0), 1)
    assert not read(engine, "Saver.lose").api


def test_what_is_inferred_for_parameters_is_never_offered_as_a_name(indexed):
    engine = indexed({"test_shop.py": """
        import io, pytest
        @pytest.fixture
        def stream(): return io.BytesIO()
        def _fill(stream): stream.write(b"")
        class TestCart:
            @pytest.fixture
            def cart(self): return io.StringIO()
            def _check(self, cart): cart.read()
            def test_it(self, cart, stream): _fill(stream), self._check(cart), cart.seek(0)
    """})  # fmt: skip
    assert meaning(engine, "io.BytesIO.write") == ("io.BytesIO.write", 1)
    known = Meanings(engine.corpus()).known
    assert known.public_methods("test_shop.TestCart") == ["cart", "test_it"]
    for name in ("test_shop", "test_shop._fill", "test_shop.TestCart", "TestCart._check", "stream", "cart"):
        offers = [engine.complete(name + end).apis for end in ("", ".", "._")]
        offers += [read(engine, name + end).suggestions for end in ("", "x", ".stream", ".car")]
        assert "<" not in str([offers, engine.show(name)]), name


def test_a_dot_means_every_receiver_but_no_module_or_mere_definition(indexed):
    assert [use.line for use in indexed(FRAMEWORK).uses(".close").uses] == [14, 15]


def test_uses_of_unknown_class_never_stand_under_a_class_name(indexed):
    engine = indexed("""
        import keras, pandas as pd
        def known(model: keras.Model, net: keras.Model, frame: pd.DataFrame):
            model.fit(), net.fit(), frame.groupby(), frame.head()
        def unknown(model, df, other):
            model.fit(), model.fit(), df.groupby(), other.groupby()
    """)
    fit, groupby = read(engine, "model.fit"), read(engine, "df.groupby")
    assert (fit.api, fit.uses, listed(fit.alternatives)[0]) == ("model.fit", 3, ("keras.Model.fit", 2))
    assert (groupby.api, groupby.uses, possible(engine, "df.groupby")) == ("df.groupby", 2, 1)
    assert listed(groupby.alternatives) == [("pandas.DataFrame.groupby", 1), (".groupby", 3)]
    assert meaning(engine, "df.head") == ("pandas.DataFrame.head", 1)


def test_variables_and_attributes_do_not_take_over_a_bare_name(indexed):
    engine = indexed(
        {
            "script.py": "model = build()\n"
            + "model.fit()\n" * 9
            + "def f(a): return a.model, a.path, a.path",
            "urls.py": "import sys\nfrom web import path\npath(a), sys.path, sys.path\n"
            "def f(a): return a.path, a.path",
        }
    )
    assert meaning(engine, "model") == (".model", 1)
    assert meaning(engine, "path") == ("web.path", 1)
    assert listed(engine.complete("mod").apis) == [(".model", 1)]


def test_keywords_filter_calls(indexed):
    long = "a text that is far too long to be a label"
    engine = indexed(f"""
        import numpy, numpy as np
        def f(limit, other):
            np.load(a, mode='r', kind=np.int8)
            np.load(a, mode="w", kind=numpy.int8, size=limit)
            np.load(g(mode="r"), size=other, flag=True, kind=int)
            np.load(flag="True", note='{long}', size=-1)
            np.load(note="{long}!", size=other.limit), map(np.load, mode="r")
    """)
    lines = {
        "mode=": [3, 4], 'mode="r"': [3], "mode='w', size=": [4], "kind=np.int8": [3, 4], "kind=int": [5],
        "size=limit": [4], "size=other.limit": [7], "size=-1": [6], "flag=True": [5], f'note="{long}"': [6],
        "absent=": [], "size=local": [], "note=literal": [],
    }  # fmt: skip
    assert {each: [use.line for use in engine.uses(f"np.load({each})").uses] for each in lines} == lines
    assert [use.line for use in engine.uses("np.load(mode=) numpy.load(size=)").uses] == [4]
    reading = read(engine, "np.load(a, absent=)")
    assert (reading.query, reading.api, reading.hidden_uses) == ("np.load(absent=)", "numpy.load", 6)


def test_a_mistake_or_a_stray_import_does_not_take_over_a_name(indexed):
    engine = indexed(
        {
            "right.py": "from datetime import datetime\n" + "datetime.now(), 'a b'.split()\n" * 5,
            "wrong.py": "import datetime, string as str\ndatetime.now(), str.split(a)",
        }
    )
    now, split = read(engine, "datetime.now"), read(engine, "str.split")
    assert (now.api, now.uses, listed(now.alternatives)) == (
        "datetime.datetime.now",
        5,
        [("=datetime.now", 1)],
    )
    assert (split.api, split.uses, listed(split.alternatives)) == ("str.split", 5, [("string.split", 1)])
    assert meaning(engine, "=datetime.now") == ("=datetime.now", 1)


@pytest.mark.parametrize(
    ("defined", "name"), [("", "model.summary"), ("def summary(): pass", ".model.summary")]
)
def test_a_variable_can_be_named_though_a_module_has_its_name(indexed, defined, name):
    importers = {f"user{number}.py": "import model" for number in range(3)}
    engine = indexed(
        {"model.py": defined, "a.py": "def f(model):\n" + "    model.summary()\n" * 4} | importers
    )
    assert listed(engine.complete("model.s").apis) == [(name, 4)]
    assert meaning(engine, name) == (name, 4)


def test_the_first_suggestion_is_the_likeliest(indexed):
    engine = indexed("""
        import json, pickle, subprocess, numpy as np
        json.load(a), json.loads(a), json.loads(a), pickle.load(a), pickle.load(a), np.log(a), a.lo_
        subprocess.run(a), subprocess.run(a, stdout=subprocess.PIPE), a.subprocess
    """)
    first = {
        "json.lo": "json.load",
        "jsno.load": "json.load",
        "subprocess": "subprocess.run",
        "np": "numpy.log",
    }
    assert {query: read(engine, query).suggestions[0].name for query in first} == first


def test_a_module_is_no_api_even_where_a_variable_stands_for_its_package(indexed):
    engine = indexed("import torch\ntorch.nn.Linear()\ndef f(torch):\n    torch.nn, torch.nn, torch.nn")
    reading = read(engine, "torch.nn")
    assert (reading.api, reading.suggestions[0].name) == ("", "torch.nn.Linear")


def test_a_filter_changes_counts_but_no_meaning(indexed):
    typed = "import logging\ndef f(logger: logging.Logger):\n" + "    logger.info(a)\n" * 3
    engine = indexed(one=typed, two=typed, three="from loguru import logger\nlogger.info(a), logger.debug(a)")
    one, three = ({"repositories": frozenset([name])} for name in ("one", "three"))
    assert meaning(engine, "logger.info", **one) == ("logging.Logger.info", 3)
    hidden = read(engine, "logger.info", **three)
    assert (hidden.api, hidden.uses, hidden.hidden_uses, hidden.suggestions) == (
        "logging.Logger.info",
        0,
        6,
        [],
    )
    assert listed(hidden.alternatives) == [("loguru.logger.info", 1), (".info", 1)]
    assert listed(engine.complete("logger.", repositories=["one"]).apis) == [("logging.Logger.info", 3)]
