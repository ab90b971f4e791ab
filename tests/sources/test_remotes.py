"""Remotes that are not quite what their address suggests."""

import pytest

from idiomary.errors import UnreadableFile
from idiomary.languages import DEFAULT, FILE_RULES
from idiomary.sources import open_source
from idiomary.sources.links import web_link


@pytest.mark.parametrize("protocol", ["0", "2"])
@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_remote_may_have_either_hash(algorithm, protocol, write, git, commit, git_config):
    root = write({"a.py": "x"})
    git(root, "config", "--file", git_config, "protocol.version", protocol)
    git(root, "init", "-q", f"--object-format={algorithm}")
    head = commit(root)
    for ref in (None, "main", head, head[:10]):
        with open_source(root.as_uri(), FILE_RULES, ref=ref) as source:
            assert (source.commit, source.read("a.py")) == (head, b"x")


@pytest.mark.parametrize("path", ["a.py", "a.ipynb"])
def test_an_lfs_pointer_is_named_as_such(path):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    with pytest.raises(UnreadableFile, match="Git LFS pointer"):
        DEFAULT.files.decode(path, pointer.encode())


@pytest.mark.parametrize(
    ("alias", "real", "host"),
    [
        ("work", "github.com", "github.com"),
        ("github.work", "ssh.github.com", "github.com"),
        ("gitlab.work", "gitlab.corp.example", "gitlab.corp.example"),
        ("github.work", "git.corp.example", ""),
        ("gitlab.corp.example", "192.0.2.1", "gitlab.corp.example"),
        ("gitlab.corp.example", "ssh.gitlab.corp.example", "gitlab.corp.example"),
        ("work.github.com", "%h", "github.com"),
        ("gitlab.corp.example_work", "%h", "gitlab.corp.example"),
    ],
)
def test_an_ssh_alias_links_to_its_real_host(alias, real, host, tmp_path, monkeypatch):
    """Ssh only prints its settings here, and connects to nothing."""
    (tmp_path / "config").write_text(f"Host {alias}\nHostName {real}\n")
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F {tmp_path}/config")
    link = web_link(f"git@{alias}:o/r.git", "c0ffee")
    assert link.partition("/o/r/")[0] == (host and f"https://{host}")
