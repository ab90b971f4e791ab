import os
import subprocess

import pytest

from idiomary.languages import FILE_RULES
from idiomary.sources import open_source


@pytest.fixture(autouse=True)
def git_config(tmp_path_factory, monkeypatch):
    """Keep the developer's own git settings out, and return the file that stands in for them."""
    config = tmp_path_factory.mktemp("home") / "gitconfig"
    config.write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config.parent))
    monkeypatch.setenv("GIT_SSH_COMMAND", "ssh -F none")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return config


@pytest.fixture
def git():
    def git(folder, *arguments):
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=True)
        return os.fsdecode(done.stdout).removesuffix("\n")

    return git


@pytest.fixture
def commit(git):
    """Commit everything in a folder, ignored or not, and return the commit."""

    def commit(folder):
        git(folder, "init", "-q")
        git(folder, "add", "-f", ".")
        git(folder, "commit", "-q", "-m", "Change")
        return git(folder, "rev-parse", "HEAD")

    return commit


@pytest.fixture
def contents():
    """Open a source and return {path: text}."""

    def contents(spec, **options):
        with open_source(spec, FILE_RULES, **options) as source:
            return {path: source.read(path).decode() for path in source.paths}

    return contents
