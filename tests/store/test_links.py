"""Stored links say what resolving each use afresh would, after any history and in any scope."""

import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

import idiomary
from idiomary.engine.indexing import updating
from idiomary.errors import IndexDamaged
from idiomary.languages import LANGUAGES
from idiomary.store import linking, writer
from idiomary.store.links import Reach

INPUTS = Path(__file__).parents[1] / "inputs"
LAYOUTS = ["services-same-package", "sibling-scripts", "namespace-above-package", "src-layout-reexport"]
TYPED = ["java-maven-modules", "go-embedding", "ts-paths-and-workspaces"]
NAMES = ["one", "two", "three"]
LIBRARY = {
    "kit/__init__.py": "from kit.net import fetch\n",
    "kit/net.py": "import sqlite3\ndef fetch() -> sqlite3.Connection: ...\n",
    "kit/text.py": "def title() -> str: ...\n",
}
CLIENT = {"client.py": "import kit\nkit.fetch().close()\n"}
IN_MEMORY = {"kit/net.py": "import io\ndef fetch() -> io.StringIO: ...\n"}


def meanings(engine, visible=()):
    """What each use is a use of, and how it reaches that, by its place."""
    found = Counter()
    for corpus in (engine.corpus(visible, language) for language in LANGUAGES):
        for uses in map(corpus.word, corpus.words()):
            for term in uses.every[:, None]:
                reach = tuple(each for each in Reach if len(uses.reached(each, term)))
                meaning = uses.word, uses.kinds[term[0]], uses.apis(term)[0], reach
                found[meaning] += uses.count(term)
                for position, rows in enumerate(uses.select(term)):
                    found.update((corpus.locate(position, row), meaning) for row in rows)
    return found


def answers(engine, visible=()):
    questions = [engine.ask(text, visible=visible).matches for text in ("connect", "format the total")]
    return meanings(engine, visible), questions, [engine.complete(each, visible=visible) for each in "acs"]


@pytest.fixture
def index_folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def indexed(write, index_folder):
    def build(**repositories):
        engine = idiomary.open(index_folder)
        engine.index([write(files, name) for name, files in repositories.items()], embeddings=False)
        return engine

    return build


@pytest.fixture
def resolved(monkeypatch):
    """The references that are resolved from now on."""

    def watched(batch, spelling):
        references.append(spelling.reference)
        return resolve(batch, spelling)

    references, resolve = [], linking._Batch.resolve
    monkeypatch.setattr(linking._Batch, "resolve", watched)
    return references


def closed(engine, **scope):
    return [engine.uses(f"{name}.close", **scope).total for name in ("sqlite3.Connection", "io.StringIO")]


@pytest.mark.parametrize(("seed", "projects"), [(0, LAYOUTS), (1, LAYOUTS), (2, TYPED)])
def test_an_index_with_a_history_answers_as_a_fresh_one(seed, projects, tmp_path, monkeypatch):
    """Projects are dealt out over three repositories, so that imports cross them and names are contested."""
    monkeypatch.setattr(writer, "SEGMENT_NODES", 400)
    monkeypatch.setattr(linking, "_BATCH_SIZE", 1)  # so that nothing is linked again by luck
    rng, engine = random.Random(seed), idiomary.open(tmp_path / "index")
    files = [path for name in projects for path in sorted((INPUTS / name).rglob("*")) if path.is_file()]

    def change(name, count):
        for path in rng.sample(files, count):
            copy = tmp_path.joinpath(name, *path.relative_to(INPUTS).parts[1:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.exists():
                shutil.copyfile(path, copy)
            elif rng.random() < 0.5:
                copy.write_text("")
            else:
                copy.unlink()
        engine.index(tmp_path / name, embeddings=False)

    for name in NAMES:
        change(name, len(files) // 2)
    for step in range(6):
        change(rng.choice(NAMES), 3)
        for visible in (NAMES, rng.sample(NAMES, 2)):
            fresh = idiomary.open(tmp_path / f"fresh{step}-{len(visible)}")
            fresh.index([tmp_path / name for name in visible], embeddings=False)
            assert answers(engine, visible) == answers(fresh)


def test_workers_link_as_the_writer_itself_does(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_NODES", 1)
    monkeypatch.setattr(updating, "_BATCH_BYTES", 3000)
    sources, labels = [INPUTS / name for name in LAYOUTS + TYPED], set()
    alone, together = (idiomary.open(tmp_path / name) for name in ("alone", "together"))
    alone.index(sources, embeddings=False)
    monkeypatch.setattr("idiomary.engine.indexing.linking._WORTH_WORKERS", 0)
    monkeypatch.setattr("idiomary.engine.indexing.linking._TASKS_A_WORKER", 4)
    together.index(sources, embeddings=False, progress=lambda label, *_: labels.add(label))
    assert ("Linking" in labels, together.status().segments > 4) == (True, True)
    assert meanings(together) == meanings(alone)


def test_a_change_reaches_the_repositories_that_import_it(indexed, write):
    engine = indexed(library=LIBRARY, client=CLIENT)
    assert closed(engine) == [1, 0]
    engine.index(write(IN_MEMORY, "library"))
    assert closed(engine) == [0, 1]
    engine.remove("library")
    assert closed(engine) == [0, 0]


def test_a_name_that_another_repository_comes_to_contest_is_read_anew(indexed, write):
    engine = indexed(first=LIBRARY | CLIENT)
    engine.index(write(LIBRARY | IN_MEMORY, "rival"))
    assert closed(engine) == [1, 0]


def test_a_query_that_sees_everything_resolves_no_use(indexed, index_folder, resolved):
    indexed(library=LIBRARY, client=CLIENT)
    resolved.clear()
    assert (closed(idiomary.open(index_folder)), resolved) == ([1, 0], [])


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"kit/net.py": LIBRARY["kit/net.py"].replace("...", "pass")}, set()),
        ({"kit/text.py": "def title() -> bytes: ...\n"}, set()),
        ({"kit/more.py": "def more(): ...\n"}, set()),
        (IN_MEMORY, {"kit.fetch", "kit.fetch().close"}),
    ],
)
def test_an_edit_links_again_only_what_consulted_its_outline(edit, expected, indexed, write, resolved):
    engine = indexed(library=LIBRARY, client=CLIENT | {"long.py": "print(1)\n" * 200})
    resolved.clear()
    engine.index(write(edit, "library"))
    assert {each for each in resolved if each.startswith("kit.fetch")} == expected


def test_what_a_limited_caller_linked_again_outlasts_an_update(indexed, write, resolved):
    engine = indexed(library=LIBRARY, client=CLIENT)
    resolved.clear()
    assert (closed(engine, visible=["client"]), "kit.fetch().close" in resolved) == ([0, 0], True)
    engine.index(write({"other.py": "import os\nos.getcwd()\n"}, "other"))
    resolved.clear()
    assert (closed(engine, visible=["client"]), resolved) == ([0, 0], [])


def test_a_removed_repository_leaves_no_name_in_the_links(indexed, index_folder):
    hidden = {"kit.py": "class Unannounced:\n    def close(self): ...\ndef fetch() -> Unannounced: ...\n"}
    engine = indexed(library=hidden, client=CLIENT)

    def is_stored():
        return any(b"Unannounced" in path.read_bytes() for path in index_folder.rglob("*.arrow"))

    assert is_stored()
    engine.remove("library")
    assert not is_stored()


def test_damaged_links_are_refused(indexed, index_folder):
    (entry,) = indexed(library=LIBRARY, client=CLIENT).corpus().snapshot.manifest.segments
    path = index_folder / "segments" / f"{entry.links}.arrow"
    path.write_bytes(path.read_bytes().replace(b"sqlite3", b"sqlite4"))
    with pytest.raises(IndexDamaged, match="fails its checksum"):
        idiomary.open(index_folder).uses("kit.fetch")
