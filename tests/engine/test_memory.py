"""What an engine keeps across updates and scopes spares it work, and changes no answer."""

import random
import shutil
from collections import Counter
from itertools import islice
from pathlib import Path

import programs
import pytest

import idiomary
from idiomary.ask import usage
from idiomary.engine.names.finding import find
from idiomary.engine.queries import support
from idiomary.idioms.patterns import matching
from idiomary.idioms.search.search import Search
from idiomary.languages import LANGUAGES
from idiomary.sast.resolution import Resolver
from idiomary.store import writer
from idiomary.store.filters import Filter
from idiomary.store.memory import Cache
from idiomary.store.resolvers import Resolvers
from idiomary.store.segment import Segment
from idiomary.store.terms import PackedTerms

INPUTS = Path(__file__).parents[1] / "inputs"
LAYOUTS = ["services-same-package", "sibling-scripts", "namespace-above-package", "src-layout-reexport"]
TYPED = ["java-maven-modules", "go-embedding", "ts-paths-and-workspaces"]
LIBRARY = {
    "kit/__init__.py": "from kit.net import fetch\n",
    "kit/net.py": 'import sqlite3\ndef fetch() -> sqlite3.Connection:\n    "Open the database."\n',
}
CLIENT = {"client.py": "import kit\nkit.fetch().close()\n"}


def meanings(engine, visible):
    """What each use is a use of, by its place."""
    found = Counter()
    for corpus in (engine.corpus(visible, language) for language in LANGUAGES):
        for word in corpus.words():
            uses = corpus.word(word)
            for term, kind in enumerate(uses.kinds):
                apis = tuple(map(corpus.resolver.public, uses.apis(term, corpus.resolver)))
                found[word, kind, apis] += uses.counts[term]
                for position, rows in enumerate(uses.select([term])):
                    found.update((corpus.locate(position, row), kind, apis) for row in rows)
    return found


def answers(engine, visible):
    questions = [engine.ask(text, visible=visible) for text in ("connect", "read a file", "format the total")]
    return meanings(engine, visible), questions, [engine.complete(each, visible=visible) for each in "acs"]


@pytest.mark.parametrize(("seed", "projects"), [(0, LAYOUTS), (1, LAYOUTS), (2, TYPED)])
def test_an_engine_with_a_history_answers_as_a_new_one(seed, projects, tmp_path, monkeypatch):
    """Projects are dealt out over three repositories, so that imports cross them and names are contested."""
    monkeypatch.setattr(writer, "SEGMENT_NODES", 400)
    rng, engine = random.Random(seed), idiomary.open(tmp_path / "index")
    files = [path for name in projects for path in sorted((INPUTS / name).rglob("*")) if path.is_file()]
    roots = [tmp_path / name for name in ("one", "two", "three")]

    def toggle(root, count):
        for path in rng.sample(files, count):
            copy = root.joinpath(*path.relative_to(INPUTS).parts[1:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink() if copy.exists() else shutil.copyfile(path, copy)
        engine.index(root, embeddings=False)

    for root in roots:
        toggle(root, len(files) // 2)
    for _ in range(6):
        toggle(rng.choice(roots), 3)
        for visible in ([], rng.sample(["one", "two", "three"], 2))[: rng.randint(1, 2)]:
            assert answers(engine, visible) == answers(idiomary.open(tmp_path / "index"), visible)


def test_a_change_reaches_the_repositories_that_import_it(indexed, write):
    engine = indexed(library=LIBRARY, client=CLIENT)
    assert engine.uses("sqlite3.Connection.close").total == 1
    engine.index(write({"kit/net.py": "import io\ndef fetch() -> io.StringIO: ...\n"}, "corpus0/library"))
    assert [engine.uses(f"{name}.close").total for name in ("sqlite3.Connection", "io.StringIO")] == [0, 1]


def test_a_name_that_another_repository_comes_to_contest_is_read_anew(indexed, write):
    def closed():
        return [engine.uses(f"{name}.close").total for name in ("sqlite3.Connection", "io.StringIO")]

    engine, rival = indexed(LIBRARY | CLIENT), {"kit/net.py": "import io\ndef fetch() -> io.StringIO: ...\n"}
    assert closed() == [1, 0]
    engine.index(write(LIBRARY | rival, "rival"))
    assert closed() == [1, 0]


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
    before, (old,) = (ask(), engine.complete("fet")), engine.corpus().segments
    engine.index(write({"other.py": "import os\nos.getcwd()\n"}, "other"))
    only_new(Segment, "outline", lambda segment, _: segment is not old)
    only_new(PackedTerms, "span", lambda terms, _: terms is not old.uses.terms)
    only_new(usage, "_read", lambda _, owners: (owners[0] < 0).all())
    assert (ask(), engine.complete("fet")) == before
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


def test_every_question_to_a_resolver_is_passed_on_to_that_of_a_library():
    questions = {name for name in dir(Resolver) if not name.startswith("_")} - {"continued"}
    assert questions <= vars(Resolvers).keys()


def test_a_cache_drops_what_was_used_longest_ago():
    cache = Cache(megabytes=1)
    for key in "aabc":
        cache.put(key, key, 400_000)
        cache.get("a")
    assert list(map(cache.get, "abc")) == ["a", None, "c"]
