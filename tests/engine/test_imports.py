"""Which file an import reaches. Each file's expected uses are given by repository, path and line."""

import json

import pytest

import idiomary
from idiomary.engine.interface import IndexingIncomplete
from idiomary.sources import ReadFailed
from idiomary.store.corpus import Corpus
from idiomary.store.index import StoredIndex

BILLING = {
    "app/__init__.py": "from .wire import connect\n",
    "app/wire.py": "from json import dumps as encode\n"
    "class Ledger:\n    def flush(self): ...\n"
    "def connect() -> Ledger: ...\n",
    "app/main.py": "from app.wire import encode\nfrom app import connect\nencode(1)\nconnect().flush()\n",
}
MAILER = {
    "app/__init__.py": "from .smtp import connect\n",
    "app/wire.py": "from pprint import pformat as encode\n",
    "app/smtp.py": "class Outbox:\n    def flush(self): ...\ndef connect() -> Outbox: ...\n",
    "app/main.py": BILLING["app/main.py"],
}
HELPER = "def stamp(): ...\n"


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def places(engine, name):
    return {f"{use.repository}/{use.path}:{use.line}" for use in engine.uses(name, limit=100).uses}


@pytest.fixture
def index_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("index")


@pytest.fixture
def indexed(write, index_folder):
    """Index each top folder of some files as a repository."""

    def indexed(files):
        root, engine = write(files), idiomary.open(index_folder)
        engine.index(
            [root / name for name in sorted({path.split("/")[0] for path in files})], embeddings=False
        )
        return engine

    return indexed


def test_two_repositories_each_reach_their_own_package(indexed):
    engine = indexed(under("billing", BILLING) | under("mailer", MAILER))
    assert places(engine, "json.dumps") == {"billing/app/main.py:3"}
    assert places(engine, "pprint.pformat") == {"mailer/app/main.py:3"}
    assert places(engine, "app.wire.Ledger.flush") == {"billing/app/main.py:4"}
    assert places(engine, "app.smtp.Outbox.flush") == {"mailer/app/main.py:4"}
    assert places(engine, "app.smtp.connect") == {"mailer/app/main.py:4"}
    # A typed name has no file around it, so it means both.
    assert places(engine, "app.connect") == {"billing/app/main.py:4", "mailer/app/main.py:4"}
    assert places(engine, "app.wire.encode") == {"billing/app/main.py:3", "mailer/app/main.py:3"}
    assert not places(engine, "app.connect.flush")
    assert "@" not in repr([engine.uses("flush"), engine.uses("connect"), engine.complete("app.")])


def test_a_file_outside_every_root_reaches_the_nearest(indexed):
    files = under("all/billing/src", BILLING) | under("all/mailer/src", MAILER)
    use = "from app.wire import encode\nencode(1)\n"
    engine = indexed(files | {"all/billing/tests/test_wire.py": use, "all/check.py": use})
    assert places(engine, "json.dumps") == {
        "all/billing/src/app/main.py:3",
        "all/billing/tests/test_wire.py:2",
    }
    assert places(engine, "pprint.pformat") == {"all/mailer/src/app/main.py:3"}


def test_services_need_no_init_files(indexed):
    files = under("all/billing", BILLING) | under("all/mailer", MAILER)
    engine = indexed({path: text for path, text in files.items() if "__init__" not in path})
    assert places(engine, "json.dumps") == {"all/billing/app/main.py:3"}
    assert places(engine, "pprint.pformat") == {"all/mailer/app/main.py:3"}


def test_a_namespace_package_is_spread_over_repositories(indexed):
    engine = indexed(
        {
            "pay/src/acme/pay/__init__.py": "from .cards import Card\n",
            "pay/src/acme/pay/cards.py": "class Card:\n    def charge(self): ...\n",
            "shop/src/acme/shop/__init__.py": "from acme import pay\npay.Card().charge()\n",
        }
    )
    assert places(engine, "acme.pay.cards.Card.charge") == {"shop/src/acme/shop/__init__.py:2"}


def test_a_package_is_also_reached_through_the_folders_above_it(indexed):
    use = "from src.app.wire import encode\nencode(1)\n"
    files = under("billing/src", BILLING) | under("mailer/src", MAILER)
    engine = indexed(files | {"billing/run.py": use, "mailer/run.py": use})
    assert places(engine, "json.dumps") == {"billing/src/app/main.py:3", "billing/run.py:2"}


def test_a_script_reaches_its_neighbour_before_a_top_level_namesake(indexed):
    use = "import common\ncommon.stamp()\n"
    engine = indexed(
        under("ops", {"common.py": HELPER, "run.py": use, "nightly/common.py": HELPER, "nightly/run.py": use})
    )
    assert places(engine, "nightly.common.stamp") == {"ops/nightly/run.py:2"}


def test_the_bare_name_of_several_scripts_means_them_all(indexed):
    scripts = {"common.py": HELPER, "run.py": "from common import stamp\nstamp()\n"}
    engine = indexed(under("ops/nightly", scripts) | under("ops/release", scripts))
    assert places(engine, "common.stamp") == {"ops/nightly/run.py:2", "ops/release/run.py:2"}
    assert places(engine, "release.common.stamp") == {"ops/release/run.py:2"}


@pytest.mark.parametrize(
    "neighbours",
    [
        {"trials/tracker.py": "import tracker\ndef start(): ...\n"},
        {"trials/tracker.py": "def other(): ...\n"},
        {"trials/tracker/notes.py": ""},
        {"trials/__init__.py": "", "trials/tracker.py": "def start(): ...\n"},
    ],
)
def test_what_is_only_named_after_a_library_does_not_hide_it(indexed, neighbours):
    engine = indexed(under("lab", neighbours | {"trials/run.py": "import tracker\ntracker.start()\n"}))
    assert places(engine, "tracker.start") == {"lab/trials/run.py:2"}
    assert not places(engine, "trials.tracker.start")


def test_a_notebook_does_not_hide_the_package_that_it_is_named_after(indexed):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "import app\napp.connect().flush()"}]})
    engine = indexed(under("billing/src", BILLING) | {"billing/app.ipynb": notebook})
    assert "billing/app.ipynb:2" in places(engine, "app.wire.Ledger.flush")


def test_a_new_namesake_changes_answers_and_makes_no_other_file_be_parsed(write, tmp_path_factory):
    root = write(under("billing", BILLING) | {"mailer/app/main.py": MAILER["app/main.py"]})
    engine = idiomary.open(tmp_path_factory.mktemp("index"))
    engine.index([root / "billing", root / "mailer"], embeddings=False)
    assert places(engine, "json.dumps") == {"billing/app/main.py:3", "mailer/app/main.py:3"}
    (root / "mailer/app/wire.py").write_text(MAILER["app/wire.py"])
    assert [change.parsed for change in engine.index([root / "billing", root / "mailer"]).repositories] == [
        0,
        1,
    ]
    assert places(engine, "json.dumps") == {"billing/app/main.py:3"}


def test_a_hidden_repository_lends_nothing(indexed, index_folder):
    indexed(under("billing", BILLING) | {"mailer/app/main.py": MAILER["app/main.py"]})
    snapshot = StoredIndex(index_folder).snapshot()

    def apis(repositories):
        corpus = Corpus(snapshot, repositories)
        uses = corpus.word("encode")
        return {api for apis in uses.apis(uses.every) for api in apis[:1]}

    assert (apis(None), apis(["mailer"])) == ({"json.dumps"}, {"app.wire.encode"})


STUB = "import io\nclass Tile(io.BytesIO):\n    def crop(self) -> None: ...\ndef load() -> Tile: ...\n"


@pytest.mark.parametrize("path", ["maps/tiles.pyi", "maps/tiles-stubs/__init__.pyi"])
def test_a_stub_with_no_source_gives_types(indexed, path):
    engine = indexed({path: STUB, "maps/view.py": "import tiles\ntiles.load().crop()\n"})
    assert places(engine, "tiles.Tile.crop") == {"maps/view.py:2"}


def test_a_stub_beside_its_source_adds_types_and_no_count(indexed):
    source = "import io\nclass Tile(io.BytesIO):\n    def crop(self): ...\ndef load():\n    return unknown\n"
    engine = indexed(
        {
            "maps/tiles.py": source,
            "maps/tiles.pyi": STUB,
            "maps/view.py": "import tiles\ntiles.load().crop()\n",
        }
    )
    assert places(engine, "tiles.Tile.crop") == {"maps/view.py:2"}
    assert places(engine, "io.BytesIO") == {"maps/tiles.py:2"}
    assert [each.place.path for each in engine.show("tiles.Tile").definitions] == ["tiles.py"]
    (status,) = engine.status().repositories
    assert (status.files, status.functions) == (2, 2)


def test_status_counts_the_code_that_is_left_out(indexed):
    others = ["a.cpp", "b.cc", "c.rs", "README.md", "LICENSE", "local.py", "build/a.py", ".cache/a.py"]
    ignore = "local.py\nbuild/\n.cache/\n"
    engine = indexed(under("shop", dict.fromkeys([*others, "cart.py"], "") | {".gitignore": ignore}))
    assert [(each.path, each.reason) for each in engine.status().repositories[0].problems] == [
        ("(ignored)", "1 source file and 1 folder, by git's ignore rules"),
        ("(other languages)", "3 files: 2 C++, 1 Rust"),
    ]


def test_a_script_that_cannot_be_read_keeps_its_last_version(write, index_folder, monkeypatch):
    root = write({"bin/deploy": "#!/usr/bin/python3\nimport json\njson.dumps(1)\n", "cart.py": ""})
    engine = idiomary.open(index_folder)
    engine.index(root, embeddings=False)

    def refuse(path):
        raise ReadFailed("cannot be read: Permission denied")

    monkeypatch.setattr("idiomary.sources.walk.read_head", refuse)  # no permission stops the superuser
    with pytest.raises(IndexingIncomplete, match="is kept of bin/deploy"):
        engine.index(root)
    assert places(engine, "json.dumps") == {"project/bin/deploy:3"}


def test_names_within_a_generic_are_reached_from_their_file_too(indexed, index_folder):
    indexed(under("ops/nightly", {"common.py": "class Job: ...\n"}))
    corpus = Corpus(StoredIndex(index_folder).snapshot())
    reference = "builtins.list[common.Job()]().common"
    assert corpus.imports.roots.is_relative(reference)
    reached = corpus.imports.roots.reach(reference, corpus.segments[0], 0)
    assert reached == "builtins.list[nightly.common.Job()]().common"


def test_a_container_holds_the_class_of_its_own_repository(indexed):
    main = "from app import Job\ndef run(jobs: list[Job]):\n    jobs[0].start()\n"
    app = "class {0}:\n    def start(self): ...\nJob = {0}\n"
    one = under("one", {"app/__init__.py": app.format("Import"), "main.py": main})
    engine = indexed(one | under("two", {"app/__init__.py": app.format("Export"), "main.py": main}))
    assert places(engine, "app.Import.start") == {"one/main.py:3"}
    assert places(engine, "app.Export.start") == {"two/main.py:3"}
