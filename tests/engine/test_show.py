import inspect

import pytest

from idiomary.errors import InvalidRequest

CORE = '''
    """The core.

    It has jobs."""
    from typing import overload

    LIMIT: int = 3

    class Base(dict):
        def __init__(self, name: str, *, retries=LIMIT) -> None:
            self.name = name

        def stop(self): ...

    @register("def wrong(): class Wrong")
    class Job(Base):
        """A job.

        More about it.
        """
        queue: str
        tags = ["a",
                "b"]

        @overload
        def run(self, when: int) -> int: ...
        async def run(
            self,
            when,  # a comment
        ) -> "Job":
            """Run it. Soon."""
            self.started, self.ended = [x for x in when]
            local = 1

        @property
        def age(self) -> float: ...
        @age.setter
        def age(self, value): ...

    def unused(): ...
    for each in [x for x in LIMIT]: ...
'''


@pytest.fixture
def engine(indexed):
    return indexed(
        library={"kit/__init__.py": "from kit.core import Job", "kit/core.py": CORE},
        app="import json, kit\njob = kit.Job('a')\njob.run(1)\njson.load(job)\nkit.compiled()",
    )


def only(answer):
    (definition,) = answer.definitions
    return definition


def test_a_class_has_its_constructors_signature_its_bases_members_and_fields(engine):
    job = only(engine.show("kit.Job"))
    assert (job.api, job.kind, job.place.path, job.place.line) == ("kit.Job", "class", "kit/core.py", 15)
    assert (job.signature, job.bases) == ("Job(name: str, *, retries=LIMIT)", ["kit.core.Base"])
    assert job.documentation == "A job.\n\nMore about it."
    assert job.source == "\n".join(inspect.cleandoc(CORE).split("\n")[13:37])
    assert [(each.kind, each.signature, each.summary) for each in job.members] == [
        ("method", "run(when) -> 'Job'", "Run it."),
        ("property", "age -> float", ""),
    ]
    assert [each.signature for each in job.fields] == [
        "queue: str",
        'tags = ["a", "b"]',
        *["self.started, self.ended = [x for x in when]"] * 2,
    ]


@pytest.mark.parametrize(
    ("query", "api", "kind", "start"),
    [
        ("job.run", "kit.Job.run", "method", "async def run(\n    self,"),
        ("Job.run", "kit.Job.run", "method", "async def run("),
        (".run", "kit.Job.run", "method", "async def run("),
        ("kit.Job.stop", "kit.core.Base.stop", "method", "def stop"),
        ("kit.Job.name", "kit.core.Base.name", "variable", "self.name = name"),
        ("kit.Job.age", "kit.Job.age", "property", "@property\ndef age"),
        ("kit.core.LIMIT", "kit.core.LIMIT", "variable", "LIMIT: int = 3"),
        ("unused", "kit.core.unused", "function", "def unused"),
        ("kit.core.unused", "kit.core.unused", "function", "def unused"),
    ],
)
def test_a_name_leads_to_its_definition_used_or_not(query, api, kind, start, engine):
    definition = only(engine.show(query))
    assert (definition.api, definition.kind, definition.source[: len(start)]) == (api, kind, start)


def test_a_module_lists_what_it_defines(engine):
    module = only(engine.show("kit.core"))
    assert (module.kind, module.documentation, module.source) == ("module", "The core.\n\nIt has jobs.", "")
    assert [each.name for each in module.fields + module.members] == ["LIMIT", "Base", "Job", "unused"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("json.load", "source is not indexed"),
        ("kit.compiled", "no indexed file defines it"),
        ("kit.Jbo", "Nothing named"),
    ],
)
def test_a_missing_definition_is_explained(query, words, engine):
    answer = engine.show(query)
    assert (answer.definitions, words in answer.note) == ([], True)


def test_a_filter_keeps_the_librarys_definition_and_a_limit_hides_it(engine):
    assert engine.show("kit.Job", repositories=["app"]).definitions == engine.show("kit.Job").definitions
    for query in ("kit.Job", "unused", ".run"):
        assert not engine.show(query, visible=["app"]).definitions
    with pytest.raises(InvalidRequest):
        engine.show("kit.Job json.load")
