import base64
import http.server
import os
import socket
import subprocess
import tempfile
import threading
import traceback

import pytest

from idiomary.errors import SourceError, UnreadableFile
from idiomary.languages import FILE_RULES
from idiomary.sources import limits, open_source
from idiomary.sources.git import Repository

PASSWORD = "hunter2/secret@9"


@pytest.fixture
def history(write, git, commit):
    """A repository with two commits, and their ids."""
    root = write({"pkg/__init__.py": "", "pkg/a.py": "old"})
    first = commit(root)
    git(root, "tag", "-a", "v1", "-m", "First")
    git(root, "branch", "release/1")
    write({"pkg/a.py": "new"})
    return root, first, commit(root)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def server(tmp_path):
    """Serve the test's folder over git's HTTP protocol, behind a password. Returns host:port."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/moved/"):  # As GitLab answers an address without ".git".
                location = self.path.replace("/moved/", "/moved.git/")
                self.wfile.write(f"HTTP/1.0 301 Moved\r\nLocation: {location}\r\n\r\n".encode())
                return
            given = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
            if given != f"me:{PASSWORD}":
                challenge = "401 No\r\nWWW-Authenticate: Basic" if not given else "403 No"
                reply = f"HTTP/1.0 {challenge}\r\nContent-Type: text/plain\r\n\r\nrefused {given} {self.path}"
                self.wfile.write(reply.encode())
                return
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(tmp_path),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | request)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_work_tree_records_its_commit_link_and_edits(history, write, git):
    root, _, head = history
    git(root, "remote", "add", "origin", "https://me:secret@github.com/acme/shop.git")
    write({"pkg/a.py": "edited", "pkg/staged.py": "", "untracked/b.py": ""})
    git(root, "add", "pkg/staged.py")
    link = f"https://github.com/acme/shop/blob/{head}/"
    for path, expected in {
        "": (head, link, {"pkg/a.py", "pkg/staged.py", "untracked/b.py"}),
        "pkg": (head, link + "pkg/", {"a.py", "staged.py"}),
        "pkg/__init__.py": (head, link + "pkg/", set()),
        "untracked": ("", "", set()),
    }.items():
        with open_source(root / path, FILE_RULES) as source:
            assert (source.commit, source.link, source.modified) == expected


def test_info_exclude_applies_in_linked_and_nested_work_trees(history, write, git, contents):
    root = history[0]
    write({".git/info/exclude": "local.py"})
    git(root, "worktree", "add", "-q", "../outer/linked")
    outer = write(["linked/local.py", "local.py"], "outer")
    assert list(contents(outer / "linked")) == ["pkg/__init__.py", "pkg/a.py"]
    assert list(contents(outer)) == ["linked/pkg/__init__.py", "linked/pkg/a.py", "local.py"]


def test_a_sha256_repository(write, git, commit):
    root = write(["a.py"])
    git(root, "init", "-q", "--object-format=sha256")
    head = commit(root)
    with open_source(root, FILE_RULES) as source:
        assert (source.commit, source.modified) == (head, set())


def test_a_repository_with_no_commit_is_a_folder(write, git):
    root = write(["a.py"])
    git(root, "init", "-q")
    with open_source(root, FILE_RULES) as source:
        assert (source.paths, source.commit, source.skipped) == (["a.py"], "", [])


def test_folders_need_no_git(history, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with open_source(history[0], FILE_RULES) as source:
        assert (source.paths, source.commit) == (["pkg/__init__.py", "pkg/a.py"], "")
        assert "cannot run git" in dict(source.skipped)[".git"]


def test_the_callers_git_variables_are_not_followed(history, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "nowhere")
    with open_source(history[0], FILE_RULES) as source:
        assert source.commit == history[2]


def test_programs_that_a_repository_configures_never_run(history, write, git, contents, tmp_path):
    root, mark = history[0], tmp_path / "ran"
    program = write({"program": f"#!/bin/sh\ntouch {mark}\n"}, "tools") / "program"
    program.chmod(0o755)
    write({".gitattributes": "* filter=x diff=x\n", "pkg/a.py": "NEW"})
    for key in ("core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"):
        git(root, "config", key, str(program))
    for hook in ("post-index-change", "post-checkout", "reference-transaction"):
        (root / ".git/hooks" / hook).symlink_to(program)
    with open_source(root, FILE_RULES) as source:
        assert source.modified == {"pkg/a.py"}
    assert contents(root, ref="main")["pkg/a.py"] == contents(root.as_uri())["pkg/a.py"] == "new"

    # A partial clone would run its remote's program to get a missing object.
    git(root, "config", "remote.origin.url", str(root))
    git(root, "config", "remote.origin.promisor", "true")
    git(root, "config", "remote.origin.uploadpack", str(program))
    tree = git(root, "rev-parse", "HEAD:pkg")
    (root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert contents(root)["pkg/a.py"] == "NEW"
    assert not mark.exists()


@pytest.mark.parametrize("kind", ["folder", "bare", "url"])
def test_refs(history, git, contents, scratch, kind):
    root, first, head = history
    git(root.parent, "clone", "-q", "--bare", "project", "project.git")
    spec = {"folder": root, "bare": root.with_suffix(".git"), "url": root.as_uri()}[kind]
    for ref in (None, "main", "v1", "release/1", first, first[:8]):
        expected = (head, b"new") if ref in (None, "main") else (first, b"old")
        with open_source(spec, FILE_RULES, ref=ref) as source:
            assert (source.commit, source.read("pkg/a.py")) == expected
            assert (source.name, source.location, source.modified) == ("project", str(spec), set())
            assert source.module("pkg/a.py") == "pkg.a"
    with pytest.raises(SourceError, match="no branch, tag or commit 'v2'"):
        contents(spec, ref="v2")
    assert list(scratch.iterdir()) == []


def test_a_subfolder_at_a_ref(history):
    with open_source(history[0] / "pkg", FILE_RULES, ref="v1") as source:
        assert (source.read("a.py"), source.module("a.py")) == (b"old", "pkg.a")


def test_a_folder_that_the_commit_lacks_is_an_error_rather_than_empty(history, write, contents):
    write(["later/a.py"])
    with pytest.raises(SourceError, match="does not have this folder"):
        contents(history[0] / "later", ref="v1")


def test_a_ref_needs_a_repository(write, contents):
    root = write(["a.py"])
    for spec in (root, root / "a.py"):
        with pytest.raises(SourceError, match="git repository"):
            contents(spec, ref="main")


def test_what_a_commit_skips(write, commit, monkeypatch):
    root = write({"big.py": "x" * 101, "small.py": "y", "e/pyvenv.cfg": "", "e/a.py": "", "sub/a.py": ""})
    (root / "link.py").symlink_to("../elsewhere.py")
    commit(root / "sub")
    commit(root)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with open_source(root.as_uri(), FILE_RULES) as source:
        assert source.paths == ["big.py", "small.py"]
        assert [path for path, _ in source.skipped] == ["e", "link.py", "sub"]
        with pytest.raises(UnreadableFile, match="too large"):
            source.read("big.py")
        assert source.read("small.py") == b"y"


@pytest.mark.parametrize("ref", ["--upload-pack=x", "+main", "main:other", "refs/*", "a b", ""])
def test_a_ref_is_never_an_option_or_a_refspec(history, contents, ref):
    for spec in (history[0], history[0].as_uri()):
        with pytest.raises(SourceError, match="not the name of a branch"):
            contents(spec, ref=ref)


@pytest.mark.parametrize(
    "url",
    [
        "ssh://-oProxyCommand=x/r",
        "-oX=y@127.0.0.1:r",
        "ext::sh -c x",
        "fd://3",
        "http://me:a secret@127.0.0.1/r",
    ],
)
def test_malformed_urls_never_reach_git(contents, monkeypatch, url):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SourceError, match=r"malformed|not supported|does not exist") as caught:
        contents(url)
    assert "secret" not in str(caught.value)


def test_an_scp_like_url_goes_through_ssh(history, write, contents, monkeypatch):
    ssh = write({"ssh": '#!/bin/sh\nfor last; do :; done\nexec sh -c "git ${last#git-}"\n'}, "tools") / "ssh"
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    assert contents(f"git@127.0.0.1:{history[0]}")["pkg/a.py"] == "new"


def test_a_password_is_used_but_never_stored(
    history, server, scratch, git, git_config, tmp_path, monkeypatch
):
    git(tmp_path, "config", "--file", git_config, "credential.helper", f"store --file {tmp_path}/stored")
    git(tmp_path, "config", "--file", git_config, "core.logAllRefUpdates", "always")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    with open_source(f"http://me:{PASSWORD}@{server}/project", FILE_RULES) as source:
        assert (source.location, source.commit) == (f"http://{server}/project", history[2])
        assert source.read("pkg/a.py") == b"new"
        assert [file.read_text().strip() for file in scratch.glob("*/.git/shallow")] == [history[2]]
        assert [
            file for file in tmp_path.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()
        ] == []


@pytest.mark.parametrize(
    "url", ["http://me:hunter2@{}/project", "http://hunter2@{}/project", "http://{}/project?token=hunter2"]
)
def test_a_refusal_shows_no_credentials(server, contents, capfd, url):
    with pytest.raises(SourceError, match=f"cannot fetch http://{server}/project: .") as caught:
        contents(url.format(server))
    assert "hunter2" not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


def test_an_address_without_git_needs_no_redirect(history, server, git, git_config, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", "project", "moved.git")
    git(tmp_path, "config", "--file", git_config, "http.followRedirects", "false")
    with open_source(f"http://me:{PASSWORD}@{server}/moved", FILE_RULES) as source:
        assert (source.location, source.commit) == (f"http://{server}/moved", history[2])


def test_git_never_prompts(server, contents, monkeypatch):
    monkeypatch.setenv("GIT_ASKPASS", "echo")
    with pytest.raises(SourceError, match="prompts disabled"):
        contents(f"http://{server}/project")


def test_a_silent_server_meets_the_time_limit(contents, scratch, monkeypatch):
    monkeypatch.setattr(limits, "FETCH_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SourceError, match="did not finish"):
        contents(f"http://127.0.0.1:{silent.getsockname()[1]}/project")
    assert list(scratch.iterdir()) == []


def test_many_warnings_do_not_stall_git(tmp_path):
    noisy = "alias.noisy=!yes warning | head -n 20000 >&2; echo done"
    assert Repository(tmp_path).run("-c", noisy, "noisy", seconds=10) == "done\n"
