"""Every name on offer opens what it says, however the corpus's names clash."""

import random

import pytest

from idiomary.engine.names.finding import find
from idiomary.engine.queries.completion import complete
from idiomary.sast.graph import UseKind
from idiomary.store.filters import Filter

HEADS = ["model", "datetime", "str", "logger", "df", "np", "json", "self", "Model", "lib"]
WORDS = ["fit", "now", "split", "info", "load", "model", "Model"]
BINDINGS = [
    "import {0}", "import {1} as {0}", "from {1} import {0}", "from {0} import {0}", "from lib import Model",
    "{0} = {1}.Model()", "{0} = make()", "{0} = {1}.{2}", "from {1} import {2} as {0}", "from {1} import {2}",
]  # fmt: skip
USES = [
    "{0}.{2}()", "{0}.{2}(key=1)", "{0}.{2}", "{2}()", "{0}.{1}.{2}()", "{0}().{2}()",
    "def f({0}): {0}.{2}()",
    "def f({0}: {1}.Model): {0}.{2}()", "class Model({0}.Model):\n def {2}(self): self.{0}.{2}(), self.{2}()",
    "@{0}.{2}\ndef {2}(): pass",
]  # fmt: skip


def clashing_names(rng):
    """A repository in which a few words are modules, aliases, variables and members at once."""

    def lines(templates, count):
        return [rng.choice(templates).format(*rng.sample(HEADS, 2), rng.choice(WORDS)) for _ in range(count)]

    names = [*rng.sample(["model", "lib", "logger"], 2), "a", "b", "c", "test_d", "e-f"]
    return {f"{name}.py": "\n".join(lines(BINDINGS, 5) + lines(USES, 30)) for name in names}


def broken_offers(corpus, queries):
    """How many names are offered for some queries, and those that open another API or show another count."""
    offers = set()
    for query in queries:
        (reading,), _ = find(corpus, query)
        entries = reading.alternatives + reading.suggestions + complete([corpus], query[:-2], 8).apis
        offers.update((entry.name, entry.uses) for entry in entries)
        if reading.api and "(" not in query:
            offers.add((reading.api, reading.uses))
    opened = {(name, count): find(corpus, name) for name, count in offers}
    return len(offers), [
        (name, count, reading)
        for (name, count), ((reading,), uses) in opened.items()
        if (reading.api, reading.uses, uses.total) != (name.partition("(")[0], count, count)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_offered_name_opens_what_it_names_with_that_count(indexed, seed):
    rng = random.Random(seed)
    corpus = indexed(one=clashing_names(rng), two=clashing_names(rng)).corpus()
    queries = [f"{head}.{word}" for head in HEADS for word in WORDS] + HEADS + WORDS
    queries += [query + ending for query in rng.sample(queries, 20) for ending in ("x", "(key=)")]
    narrow = Filter(frozenset(["one"]), no_tests=True, kinds=frozenset([UseKind.CALL]))
    for wanted in (Filter(), narrow):
        offered, broken = broken_offers(corpus.filtered(wanted), queries)
        assert offered > 50
        assert broken == []
