"""What cannot be read is neither lost from the index nor let into it."""

import os
import subprocess

import pytest

import idiomary
from idiomary.engine.interface import IndexingIncomplete
from idiomary.sources import limits

FILES = {
    "app/main.py": "len(a)",
    "app/core/one.py": "len(b)",
    "app/core/two.py": "len(c)",
    ".gitignore": "above.py",
    "app/.gitignore": "own.py",
    "app/core/.gitignore": "nested.py",
    **{f"app/core/{name}.py": "len(secret)" for name in ("above", "own", "nested", "excluded")},
}
INDEXED = ["core/one.py", "core/two.py", "main.py"]


@pytest.fixture
def app(write):
    """A folder in a work tree, in which each kind of ignore file hides one file."""
    top = write(FILES)
    subprocess.run(["git", "init", "-q", top], check=True)
    write({".git/info/exclude": "excluded.py"})
    return top / "app"


@pytest.fixture
def engine(tmp_path):
    return idiomary.open(tmp_path / "index")


@pytest.fixture
def index_without(command, app, tmp_path):
    """Run `index` while a path has no permissions."""
    # Without these capabilities, root obeys permission bits like anyone else.
    under = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]

    def index(path, mode=0):
        (app / path).chmod(mode)
        try:
            options = "--index", tmp_path / "index", "--no-embeddings"
            return command("index", app, *options, under=under if os.geteuid() == 0 else ())
        finally:
            (app / path).chmod(0o700)

    return index


def paths(engine):
    return [use.path for use in engine.uses("len").uses]


@pytest.mark.parametrize(
    ("path", "mode"),
    [
        *((file, 0) for file in ("../.gitignore", ".gitignore", "core/.gitignore", "../.git/info/exclude")),
        *((each, 0) for each in ("../.git", "core", "core/one.py")),
        ("core", 0o400),
    ],
)
def test_the_last_good_version_is_kept_and_nothing_ignored_gets_in(path, mode, app, engine, index_without):
    engine.index(app, embeddings=False)
    done = index_without(path, mode)
    assert (done.returncode, paths(engine)) == (2, INDEXED)
    assert "Permission denied" in done.stdout + done.stderr
    assert "is kept" in done.stderr or "is unchanged" in done.stderr
    (change,) = engine.index(app).repositories
    assert (change.parsed, change.removed, [each.path for each in change.status.problems]) == (
        0,
        0,
        ["(ignored)"],
    )


def test_what_can_be_read_is_still_updated(app, engine, index_without):
    engine.index(app, embeddings=False)
    (app / "main.py").rename(app / "core.py")
    assert index_without("core").returncode == 2
    assert paths(engine) == ["core.py", "core/one.py", "core/two.py"]


def test_tracked_files_need_no_ignore_file(app, engine, index_without):
    subprocess.run(["git", "-C", app, "add", "main.py"], check=True)
    assert (index_without(".gitignore").returncode, paths(engine)) == (2, ["main.py"])


def test_a_source_renamed_during_a_run_loses_nothing(app, engine):
    engine.index(app, embeddings=False)
    with pytest.raises(IndexingIncomplete, match=r"kept of core/two\.py and 1 more") as incomplete:
        engine.index(app, progress=lambda _, done, __: done == 2 and app.rename(app.with_name("moved")))
    (change,) = incomplete.value.response.repositories
    assert (change.removed, paths(engine)) == (0, INDEXED)
    assert [problem.path for problem in change.status.problems] == [*INDEXED[1:], "(ignored)"]


def test_a_file_that_outgrows_the_limit_is_dropped(app, engine):
    engine.index(app, embeddings=False)
    os.truncate(app / "main.py", limits.MAX_FILE_BYTES + 1)
    assert (engine.index(app).repositories[0].removed, paths(engine)) == (1, INDEXED[:2])
