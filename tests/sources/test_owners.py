"""Checkouts that belong to another user, as a volume mounted into a container does."""

import os
from pathlib import Path

import pytest

from idiomary.languages import FILE_RULES
from idiomary.sources import open_source

OTHER = 54321


@pytest.fixture
def give_away(monkeypatch):
    def give_away(*folders):
        if os.geteuid() == 0:
            for path in (path for folder in folders for path in (folder, *folder.rglob("*"))):
                os.lchown(path, OTHER, OTHER)
            return
        # Only root can change an owner, so git and Idiomary are made to see another.
        monkeypatch.setattr("idiomary.sources.git._INHERITED", ("GIT_",))
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        foreign = os.stat_result((0o40755, 0, 0, 1, OTHER, OTHER, 0, 0, 0, 0))
        monkeypatch.setattr(Path, "lstat", lambda path: foreign if path in folders else os.lstat(path))

    return give_away


def test_another_users_checkout_keeps_its_commit_and_runs_nothing(write, git, commit, give_away, tmp_path):
    root, mark = write({"pkg/a.py": "x", ".gitattributes": "* filter=x diff=x\n"}), tmp_path / "ran"
    head = commit(root)
    git(tmp_path, "clone", "-q", "--bare", root, "bare.git")
    git(root, "remote", "add", "origin", "https://gitlab.example.test/acme/shop.git")
    program = write({"program": f"#!/bin/sh\ntouch {mark}\n"}, "tools") / "program"
    program.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "core.sshCommand", "core.alternateRefsCommand",
                "filter.x.clean", "diff.x.textconv", "uploadpack.packObjectsHook"):  # fmt: skip
        git(root, "config", key, str(program))
    for hook in ("post-index-change", "reference-transaction"):
        (root / ".git/hooks" / hook).symlink_to(program)
    give_away(root, tmp_path / "bare.git")

    link = f"https://gitlab.example.test/acme/shop/-/blob/{head}/"
    for spec, ref, expected in [
        (root, None, link),
        (root, "main", link),
        (root / "pkg", None, f"{link}pkg/"),
        (tmp_path / "bare.git", None, ""),
        (root.as_uri(), None, ""),
    ]:
        with open_source(spec, FILE_RULES, ref=ref) as source:
            assert (source.commit, source.link, source.modified) == (head, expected, set()), spec
    assert not mark.exists()


def test_a_strangers_repository_above_the_folder_has_no_say(write, commit, give_away):
    shared = write({"mine/a.py": "", "mine/private.py": "", "mine/.gitignore": "private.py"})
    commit(shared)
    give_away(shared / ".git")
    with open_source(shared / "mine", FILE_RULES) as source:
        assert (source.commit, source.paths) == ("", ["a.py"])
