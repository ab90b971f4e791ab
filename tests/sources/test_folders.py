import os

import pytest

from idiomary.errors import SourceError, UnreadableFile
from idiomary.languages import FILE_RULES
from idiomary.sources import limits, open_source


def test_a_folder_lists_its_python_files_in_order(write):
    kept = ["a b/é.py", "a.pyi", "gui.pyw", "notes.ipynb", "widgets.py/core.py"]
    root = write([*kept, "README.md", "a.pyc", ".hg/x.py", ".ipynb_checkpoints/notes-checkpoint.ipynb"])
    with open_source(root, FILE_RULES) as source:
        assert (source.name, source.location, source.paths) == ("project", str(root), kept)
        assert (source.commit, source.link, source.skipped, source.modified) == ("", "", [], frozenset())


def test_names_and_locations(write, monkeypatch):
    root = write(["a.py"])
    (root.parent / "alias").symlink_to(root)
    monkeypatch.chdir(root)
    for spec, given, name in [(".", None, "project"), ("../alias/", None, "alias"), (".", "mine", "mine")]:
        with open_source(spec, FILE_RULES, name=given) as source:
            assert (source.name, source.location, source.paths) == (name, str(root), ["a.py"])


def test_a_named_file_is_indexed_whatever_its_suffix(write):
    root = write({"deploy": "import os\n", "other.py": "", ".gitignore": "*"})
    with open_source(root / "deploy", FILE_RULES) as source:
        assert (source.name, source.paths, source.module("deploy")) == ("deploy", ["deploy"], "deploy")
        assert source.read("deploy") == b"import os\n"
        with pytest.raises(UnreadableFile, match="not a file of this source"):
            source.read("other.py")


def test_environments_are_known_by_their_content(write):
    kept = ["docs/site-packages/demo.py", "env/grid.py", "venv/create.py"]
    root = write(
        [*kept, "a/pyvenv.cfg", "a/x.py", "b/conda-meta/h", "b/x.py", "python3.12/site-packages/x.py"]
    )
    with open_source(root, FILE_RULES) as source:
        assert source.paths == kept
        assert source.skipped == [
            ("a", "virtual environment"),
            ("b", "virtual environment"),
            ("python3.12/site-packages", "an interpreter's installed packages"),
        ]


def test_a_named_environment_is_indexed(write, contents):
    packages = "lib/python3.12/site-packages"
    root = write({"pyvenv.cfg": "", ".gitignore": "*\n", f"{packages}/six.py": "x"})
    assert contents(root) == {f"{packages}/six.py": "x"}
    assert contents(root / packages) == {"six.py": "x"}


def test_links_are_reported_and_never_followed(write):
    outside = write(["secret.py"], "outside")
    root = write(["pkg/a.py"])
    links = {
        "out": outside,
        "out.py": outside / "secret.py",
        "b.py": "pkg/a.py",
        "pkg/up": "..",
        "n.txt": "x",
    }
    for path, target in links.items():
        (root / path).symlink_to(target)
    with open_source(root, FILE_RULES) as source:
        assert source.paths == ["pkg/a.py"]
        assert dict(source.skipped) == {
            "b.py": "link to pkg/a.py, not followed",
            "out": "link that leads outside the source",
            "out.py": "link that leads outside the source",
            "pkg/up": "link to ., not followed",
        }


def test_an_ignore_file_that_is_a_link_is_never_taken_as_empty(write):
    root = write({"rules": "local.py", **{f"{a}/{b}.py": "" for a in "abc" for b in ("main", "local")}})
    targets = {"a": "../rules", "b": "missing", "c": write({"rules": ""}, "outside") / "rules"}
    for folder, target in targets.items():
        (root / folder / ".gitignore").symlink_to(target)
    with open_source(root, FILE_RULES) as source:
        assert (source.paths, sorted(source.unlisted)) == (["a/main.py"], ["b/", "c/"])


def test_fifos_never_block(write):
    root = write(["a.py"])
    os.mkfifo(root / "pipe.py")
    os.mkfifo(root / ".gitignore")
    with open_source(root, FILE_RULES) as source:
        assert (source.paths, source.skipped) == (["a.py"], [("pipe.py", "not a regular file")])
        (root / "pipe.py").replace(root / "a.py")
        with pytest.raises(UnreadableFile, match="not a regular file"):
            source.read("a.py")
    with pytest.raises(SourceError, match="neither a folder nor a regular file"):
        open_source(root / "a.py", FILE_RULES)


def test_a_name_that_is_not_utf8_is_reported_as_text(write):
    with open_source(write([os.fsdecode(b"caf\xe9.py")]), FILE_RULES) as source:
        assert (source.paths, source.skipped) == ([], [("caf\\xe9.py", "its name is not valid UTF-8")])


def test_an_unreadable_folder_is_reported_but_an_unreadable_root_is_an_error(write, monkeypatch):
    root = write(["a.py", "locked/b.py"])
    scandir = os.scandir

    def refuse(path):  # File modes would not stop a test that runs as root.
        if path.endswith("locked/"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    with open_source(root, FILE_RULES) as source:
        assert (source.paths, source.skipped) == (
            ["a.py"],
            [("locked", "cannot be listed: Permission denied")],
        )
    with pytest.raises(SourceError, match="cannot list"):
        open_source(root / "locked", FILE_RULES)


def test_oversized_and_vanished_files_are_unreadable(write):
    root = write(["big.py", "big.ipynb", "gone.py"])
    for name in ("big.py", "big.ipynb"):
        os.truncate(root / name, limits.MAX_FILE_BYTES + 1)
    with open_source(root, FILE_RULES) as source:
        (root / "gone.py").unlink()
        assert len(source.read("big.ipynb")) == limits.MAX_FILE_BYTES + 1
        with pytest.raises(UnreadableFile, match="the limit is 10 MiB"):
            source.read("big.py")
        with pytest.raises(UnreadableFile, match="No such file"):
            source.read("gone.py")


@pytest.mark.parametrize("spec", ["no/such/folder", "", "a\0b", "x" * 5000, "notes:today", "--upload-pack=x"])
def test_a_missing_source_is_an_error(spec):
    with pytest.raises(SourceError):
        open_source(spec, FILE_RULES)
