"""What `uses` says of each use, and how filters narrow the results."""

import json
import pickle

import pytest

from idiomary.engine.requests import Search, SearchFilters
from idiomary.errors import InvalidRequest, NotFound

KIT = """
    class Job:
        def run(self): ...

    def make() -> Job: ...
    def task(function): ...
"""
APP = """
    import kit
    from kit import make as build

    class Mine(kit.Job):
        @kit.task
        def run(self):
            def inner():
                return ("é", build()  # run it
                    # and run() again
                    .run(run=1))

    def other(thing):
        thing.run()
        return kit.make
"""


@pytest.fixture
def engine(indexed):
    plain = "import kit\nkit.make().run()"
    return indexed(
        library={"kit.py": KIT},
        app_a={"src/app.py": APP, "tests/test_app.py": plain},
        app_b={"lib/src/b.py": plain},
    )


def described(answer):
    return [
        (use.kind, use.function, use.line, use.name_line, use.name_column, use.text) for use in answer.uses
    ]


@pytest.mark.parametrize(
    ("api", "expected"),
    [
        ("kit.Job", [("subclass", "Mine", 4, 4, 16, "class Mine(kit.Job):")]),
        ("kit.task", [("decorator", "Mine.run", 5, 5, 10, "@kit.task")]),
        (
            "kit.make",
            [
                ("call", "Mine.run.inner", 8, 8, 26, 'return ("é", build()  # run it'),
                ("reference", "other", 14, 14, 16, "return kit.make"),
            ],
        ),
        (
            "kit.Job.run",
            [
                ("override", "Mine.run", 5, 6, 9, "def run(self):"),
                ("call", "Mine.run.inner", 8, 10, 18, ".run(run=1))"),
            ],
        ),
    ],
)
def test_a_use_has_its_kind_function_and_the_position_of_its_name(api, expected, engine):
    answer = engine.uses(api, paths=["app.py"])
    assert described(answer) == expected
    assert {use.language for use in answer.uses} == {"python"}


def test_in_a_notebook_the_name_is_placed_within_its_cell(indexed):
    cells = [
        {"cell_type": "code", "source": text} for text in ("import re", "x = (re.compile(a)\n  .match(b))")
    ]
    (use,) = indexed({"a.ipynb": json.dumps({"cells": cells})}).uses(".match").uses
    assert (use.cell, use.line, use.name_line, use.function) == (2, 1, 2, "")


def test_only_the_part_of_a_very_long_line_round_the_name_is_given(indexed):
    (use,) = indexed(f"x = [{'1, ' * 1000}len(a){', 2' * 1000}]").uses("len").uses
    assert (use.name_column, use.text[:3], use.text[-3:]) == (3006, "...", "...")
    assert "1, len(a), 2" in use.text
    assert len(use.text) < 700


def test_possible_uses_are_counted_and_listed_only_when_asked_for(engine):
    certain, both = engine.uses("kit.Job.run"), engine.uses("kit.Job.run", possible=True)
    assert (certain.total, certain.possible_total) == (both.total, both.possible_total) == (4, 1)
    assert [use for use in both.uses if not use.possible] == certain.uses
    assert [use.text for use in both.uses if use.possible] == ["thing.run()"]
    assert engine.uses("kit.Job.run", repositories=["app_b"]).possible_total == 0
    assert engine.uses("kit.Job.run kit.make").possible_total == 2  # `other` would use both
    assert engine.uses("kit.make").possible_total == 0


def test_pages_hold_possible_uses_too_and_say_where_they_begin(engine):
    first = engine.uses("kit.Job.run", possible=True, limit=3)
    second = engine.uses("kit.Job.run", possible=True, page_token=first.next_page_token)
    assert (first.offset, second.offset) == (0, 3)
    assert first.uses + second.uses == engine.uses("kit.Job.run", possible=True).uses


A, B, TEST = "src/app.py", "lib/src/b.py", "tests/test_app.py"


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        ({"repositories": ["app_b"]}, [B]),
        ({"repositories": ["app_*"]}, [A, A, TEST, B]),
        ({"no_tests": True}, [A, A, B]),
        ({"kinds": ["override"]}, [A]),
        ({"language": "Python"}, [A, A, TEST, B]),
        ({"paths": ["src"]}, [A, A, B]),
        ({"paths": ["src/*.py"]}, [A, A]),
        ({"paths": ["./lib/"]}, [B]),
        ({"paths": ["lib/*.py"]}, []),
        ({"paths": ["**/src/[b-d].p?", "test_*"]}, [TEST, B]),
        ({"paths": ["[!a]*.py"]}, [TEST, B]),
        ({"paths": ["app.(py|x)", "["]}, []),
        ({"paths": ["*.py"], "no_tests": True, "repositories": ["app_a"], "kinds": ["call"]}, [A]),
    ],
)
def test_a_filter_narrows_the_results_and_keeps_the_librarys_types(filters, paths, engine):
    answer = engine.uses("Job.run", **filters)
    assert [use.path for use in answer.uses] == paths
    (reading,) = answer.apis
    assert (reading.api, reading.uses, reading.hidden_uses) == ("kit.Job.run", len(paths), 4 - len(paths))


def test_a_limit_hides_the_library_as_a_filter_does_not(engine):
    assert engine.uses("kit.Job.run", visible=["app_b"]).total == 0
    with pytest.raises(NotFound, match="no repository is named 'lib"):
        engine.uses("kit.make", visible=["app_b"], repositories=["lib*"])


@pytest.mark.parametrize(
    "filters",
    [
        {"kinds": ["import"]},
        {"language": "cobol"},
        {"repositories": [f"app_[a{number}]" for number in range(101)]},
        {"paths": ["[z-a]"]},
        {"paths": list(map(str, range(101)))},
    ],
)
def test_a_bad_filter_is_refused(filters, engine):
    with pytest.raises(InvalidRequest):
        engine.uses("kit.make", **filters)


def test_filters_hold_for_every_query(engine):
    only = {"paths": ["lib"]}
    places = [
        *(place for idiom in engine.search("kit.make", **only).idioms for place in idiom.sources),
        *(each.place for each in engine.like("import kit\nkit.make().run()", **only).places),
    ]
    assert [place.path for place in places] == [B, B]
    assert [each.name for each in engine.profile("kit.make", **only).repositories] == ["app_b"]


def test_a_worker_gets_the_filters_with_the_corpus(engine):
    corpus = engine.corpus_for(
        Search("kit.make", kinds=["call"], no_tests=True, visible=["app_a", "library"])
    )
    copy = pickle.loads(pickle.dumps(corpus))
    assert (copy.filter, copy.unfiltered.scope) == (corpus.filter, {"app_a", "library"})


def test_an_idiom_is_found_again_under_other_filters(indexed):
    def functions(count, body):
        return "import json, os\n" + "".join(f"def f{n}(a):\n    {body}\n" for n in range(count))

    both = "return json.dumps(os.getcwd())"
    # Each repository makes another API the rarer, which leads the pattern.
    engine = indexed(
        one={"a.py": functions(2, both), "b.py": functions(3, "json.dumps(a)")},
        two={"c.py": functions(3, both + " + a"), "d.py": functions(1, "os.getcwd()")},
        three="len(a)",
    )
    query = ["json.dumps", "os.getcwd"]
    idiom = engine.search(query, repositories=["one"]).idioms[0]
    searched = {"idiom": idiom.id, "idiom_filters": SearchFilters(["one"])}
    same = engine.uses(query, repositories=["one"], **searched)
    assert (same.idiom.code, same.idiom.support, same.total, same.total_units) == (idiom.code, 2, 4, 2)
    assert engine.uses(query, repositories=["three"], **searched).idiom.support == 0
    wide = max(engine.search(query).idioms, key=lambda each: each.support)
    parts = [
        engine.uses(query, idiom=wide.id, idiom_filters=SearchFilters(), repositories=[name])
        for name in ("one", "two")
    ]
    assert parts[0].uses + parts[1].uses == engine.uses(query, idiom=wide.id).uses
    assert sum(part.idiom.support for part in parts) == wide.support
    assert engine.uses(query, idiom=wide.id, repositories=["two"]).uses == parts[1].uses
