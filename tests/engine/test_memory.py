"""What an engine keeps across updates and scopes spares it work, and changes no answer."""

import random
from itertools import islice

import programs

from idiomary.ask import usage
from idiomary.engine.names.finding import find
from idiomary.engine.queries import support
from idiomary.idioms.patterns import matching
from idiomary.idioms.search.search import Search
from idiomary.store.filters import Filter
from idiomary.store.memory import Cache
from idiomary.store.segment import Segment
from idiomary.store.terms import PackedTerms

LIBRARY = {
    "kit/__init__.py": "from kit.net import fetch\n",
    "kit/net.py": 'import sqlite3\ndef fetch() -> sqlite3.Connection:\n    "Open the database."\n',
}
CLIENT = {"client.py": "import kit\nkit.fetch().close()\n"}


def test_neither_an_update_of_another_repository_nor_a_new_scope_reads_a_segment_again(
    indexed, write, monkeypatch
):
    def ask(**scope):
        return engine.uses("sqlite3.Connection.close", **scope), engine.ask("open the database", **scope)

    def only_new(owner, name, is_new):
        def checked(first, *others):
            assert is_new(first, *others), f"{name} read the old segment"
            return method(first, *others)

        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, checked)

    engine = indexed(library=LIBRARY, client=CLIENT)
    before, (old,) = (ask(), engine.complete("kit.fet")), engine.corpus().segments
    engine.index(write({"other.py": "import os\nos.getcwd()\n"}, "other"))
    only_new(Segment, "outline", lambda segment, _: segment is not old)
    only_new(PackedTerms, "functions", lambda terms, _: terms is not old.terms)
    only_new(usage, "_read", lambda _, owners: (owners[0] < 0).all())
    assert (ask(), engine.complete("kit.fet")) == before
    assert ask(visible=["library", "client"]) == before[0]


def test_a_long_count_is_repeated_only_where_the_uses_have_changed(indexed, write, monkeypatch):
    def watched(patterns, uses):
        read.extend(part.position for part in uses.parts)
        return count(patterns, uses)

    def positions_read(corpus):
        read.clear()
        uses = find(corpus, "json.load")[1]
        assert support.occurrences(patterns, uses).tolist() == count(patterns, uses).tolist()
        return read

    read, count, engine = [], matching.occurrences, indexed(programs.repository(random.Random(0)))
    patterns = [each.pattern for each in islice(Search(find(engine.corpus(), "json.load")[1]).examples(), 5)]
    monkeypatch.setattr(support, "_KEPT_FROM", 0)
    monkeypatch.setattr(matching, "occurrences", watched)
    assert positions_read(engine.corpus()) == [0]
    engine.index(write({"other.py": "import json\njson.load(a)\n"}, "other"))
    assert positions_read(engine.corpus()) == [1]
    assert positions_read(engine.corpus().filtered(Filter(paths=frozenset(["m[012].py"])))) == [0]


def test_a_cache_drops_what_was_used_longest_ago():
    cache = Cache(megabytes=1)
    for key in "aabc":
        cache.put(key, key, 400_000)
        cache.get("a")
    assert list(map(cache.get, "abc")) == ["a", None, "c"]
