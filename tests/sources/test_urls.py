import pytest

from idiomary.sources import permalink, redact
from idiomary.sources.links import web_link
from idiomary.sources.urls import Remote


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("https://me:secret@host/r.git", "https://host/r.git"),
        ("no 'https://secret@host/r?token=secret': 403", "no 'https://host/r': 403"),
        ("https://me@corp.example:se/c?r#e@t@host:8443/r", "https://host:8443/r"),
        ("http://a:secret@one/r and ssh://secret@two/r.", "http://one/r and ssh://two/r."),
        ("me:secret@host:r.git", "host:r.git"),
        ("https://host:8443/@scope/r, file:///a@b, a@b.example: what?", None),
    ],
)
def test_redact(text, redacted):
    assert redact(text) == (redacted or text)


@pytest.mark.parametrize(
    ("url", "location"),
    [
        ("https://me:secret@Git.example/org/shop.git/?token=secret", "https://git.example/org/shop"),
        ("git+https://git.example/org/shop", "https://git.example/org/shop"),
        ("ssh://git@git.example:2222/org/shop.git", "ssh://git.example:2222/org/shop"),
        ("git@git.example:org/shop.git", "git.example:org/shop"),
        ("file:///srv/shop/.git", "file:///srv/shop/.git"),
    ],
)
def test_identity(url, location):
    remote = Remote.parse(url)
    remote.check()
    assert (remote.name, remote.location) == ("shop", location)
    assert "secret" not in repr(remote)


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("https://secret@github.com/o/r.git", "https://github.com/o/r/blob/c0ffee/a%20%23b.py#L7"),
        ("git@github.com-work:o/r.git", "https://github.com/o/r/blob/c0ffee/a%20%23b.py#L7"),
        ("ssh://git@gitlab.example:22/o/g/r", "https://gitlab.example/o/g/r/-/blob/c0ffee/a%20%23b.py#L7"),
        ("git@bitbucket.org:o/r.git", "https://bitbucket.org/o/r/src/c0ffee/a%20%23b.py#lines-7"),
        ("https://git.example/o/r", ""),
        ("/srv/github.com/r", ""),
    ],
)
def test_permalinks(url, address):
    assert permalink(web_link(url, "c0ffee"), "a #b.py", 7) == address


@pytest.mark.parametrize("path", ["a.ipynb", "A.IPYNB"])
def test_a_notebook_link_has_no_line(path):
    assert (
        permalink("https://github.com/o/r/blob/c/", path, 7, cell=2)
        == f"https://github.com/o/r/blob/c/{path}"
    )
