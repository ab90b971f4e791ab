"""Organisations and webhooks in a running indexer, against stand-ins for GitHub and GitLab."""

import hmac
import json
import ssl
import threading
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlencode, urlsplit

import pytest
import trustme
from idiomary_indexer.declaration import read_declaration

import idiomary
from idiomary.engine.interface import IndexingIncomplete
from idiomary.errors import InvalidRequest, PermissionDenied
from idiomary.sources.hosts import Organisation
from tests.hosts.stand_ins import TOKEN, GitLab
from tests.services.launching import PATIENCE, until

CODE = {"a.py": "len(a)"}
SECRET, SIGNING_KEY = "made-up-webhook-secret", b"k" * 32
SECRETS = {"IDIOMARY_WEBHOOK_SECRET": f"{SECRET},whsec_{b64encode(SIGNING_KEY).decode()}"}


def post(server, headers, body, path="/webhook", context=None):
    address = urlsplit(server.logged("webhook")["url"]).netloc
    connection = HTTPSConnection(address, context=context) if context else HTTPConnection(address)
    connection.request("POST", path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def from_github(path, *, branch="main", secret=SECRET, event="push", form=False):
    text = json.dumps(
        {"ref": f"refs/heads/{branch}", "repository": {"full_name": path, "default_branch": "main"}}
    )
    return signed((urlencode({"payload": text}) if form else text).encode(), secret, event)


def signed(body, secret=SECRET, event="push"):
    signature = hmac.digest(secret.encode(), body, "sha256").hex()
    return {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={signature}"}, body


def from_gitlab(path, *, secret=SECRET, signed_at=None):
    project = {"path_with_namespace": path, "default_branch": "main"}
    body = json.dumps({"object_kind": "push", "ref": "refs/heads/main", "project": project}).encode()
    if signed_at is None:
        return {"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": secret}, body
    digest = hmac.digest(SIGNING_KEY, b"d1.%d.%s" % (signed_at, body), "sha256")
    proof = {
        "webhook-timestamp": str(int(signed_at)),
        "webhook-signature": f"v1,{b64encode(digest).decode()}",
    }
    return {"X-Gitlab-Event": "Push Hook", "webhook-id": "d1", **proof}, body


def calls(client):
    return {each.name: each.calls for each in client.status().repositories}


@pytest.fixture
def indexer(launch, github, tmp_path):
    """Starts one with a declared list, each time on the same index, which has no embeddings."""
    github.push("other/seed", CODE)
    idiomary.open(tmp_path / "index").index(f"{github.url}/other/seed.git", embeddings=False)
    (tmp_path / "list.toml").write_text("")

    def indexer(**flags):
        tokens = {"IDIOMARY_HOST_TOKENS": f"{github.origin}={TOKEN}"}
        flags = {"index": tmp_path / "index", "repositories": tmp_path / "list.toml"} | flags
        return launch("indexer", webhook="127.0.0.1:0", env=tokens | SECRETS, **flags)

    return indexer


def test_webhooks(indexer, github, start, tmp_path):
    gitlab = start(GitLab)
    gitlab.push("lab/web/api", CODE, private=False)
    github.push("acme/shop", CODE)
    github.push("other/tool", CODE, branch="stable")
    (tmp_path / "list.toml").write_text(
        f'[acme]\ngithub = "{github.url}/acme"\nexclude = ["secret"]\n[lab]\ngitlab = "{gitlab.url}/lab"\n'
        f'[tool]\nlocation = "{github.url}/other/tool.git"\nref = "stable"\n'
    )
    server = indexer(queue=2)
    client = idiomary.connect(server.address)
    server.logged("operation finished", state="SUCCEEDED")

    headers, body = from_github("acme/shop")
    for expected, request in [
        (401, ({"X-GitHub-Event": "push"}, body)),
        (401, (headers, body + b" ")),
        (401, from_github("acme/shop", secret="another-made-up-secret")),
        (401, from_gitlab("lab/web/api", secret="é")),
        (401, from_gitlab("lab/web/api", signed_at=time.time() - 3600)),
        (413, (headers | {"Content-Length": str(26 << 20)}, b"")),
        (411, (headers | {"Transfer-Encoding": "chunked"}, b"")),
        (404, (headers, body, "/other")),
        (400, signed(b"{")),
        (400, signed(b"[]")),
        (200, from_github("acme/shop", event="ping")),
        (200, from_github("acme/shop", branch="draft")),
        (200, from_github("acme/secret")),
        (200, from_github("unknown/shop")),
        (200, from_github("other/seed")),  # on no --git-host
    ]:
        assert post(server, *request)[0] == expected, request
    assert len(server.events("operation accepted")) == 1

    # While one push is being fetched, a burst of others becomes one operation, which survives a crash.
    arrived, released = threading.Event(), threading.Event()
    github.intercept = lambda address: arrived.set() or not released.wait(PATIENCE)
    assert post(server, headers, body)[0] == 202
    arrived.wait(PATIENCE)
    twice = {"a.py": "len(a); len(b)"}
    github.push("acme/shop", twice)
    github.push("acme/new", CODE)
    github.push("acme/fork", CODE, fork=True)
    github.push("other/tool", twice, branch="stable")
    gitlab.push("lab/web/api", twice)
    burst = [
        from_github("acme/shop", form=True),
        from_github("acme/new"),
        from_github("acme/fork"),
        from_github("other/tool", branch="stable"),
        from_gitlab("lab/web/api"),
        from_gitlab("lab/web/api", signed_at=time.time()),
    ]
    with ThreadPoolExecutor(8) as pool:
        ((status, text),) = set(pool.map(lambda request: post(server, *request), burst * 10))
    server.kill()
    released.set()
    server = indexer()
    assert (status, server.logged("operation finished", operation=text.split()[1])["failures"]) == (202, [])
    client = idiomary.connect(server.address)
    (*_, operation) = client._indexer.stream("IndexerService", "WatchOperation", id=text.split()[1])
    changed = {each.status.name: each.status.calls for each in operation.operation.result.repositories}
    assert changed == {"acme/shop": 2, "acme/new": 1, "lab/web/api": 2, "tool": 2}


def test_organisations_are_added_declared_and_withdrawn(indexer, github, tmp_path):
    for path in ("acme/a", "acme/b", "team/c", "team/d"):
        github.push(path, CODE)
    declared = tmp_path / "list.toml"
    server = indexer(git_host=urlsplit(github.url).netloc)
    client = idiomary.connect(server.address)
    with pytest.raises(PermissionDenied, match="--git-host"):
        client.index(Organisation("github", github.url.replace("127.0.0.1", "localhost") + "/acme"))
    client.index(Organisation("github", f"{github.url}/acme", exclude="b"))
    github.push("acme/later", CODE)
    declared.write_text(f'["team/c"]\nlocation = "{github.url}/team/c.git"\n')
    client.sync()
    assert list(calls(client)) == ["acme/a", "acme/later", "seed", "team/c"]

    # A list of repositories gives way to their organisation, at first with a slip in its address.
    github.fetched.clear()
    declared.write_text(f'[team]\ngithub = "{github.url}/taem"\n')
    with pytest.raises(IndexingIncomplete, match="cannot list"):
        client.sync()
    declared.write_text(f'[team]\ngithub = "{github.url}/team"\n')
    assert (client.sync().removed, github.fetched) == ([], ["team/d"])
    with pytest.raises(InvalidRequest, match="declared list"):
        client.remove(f"{github.url}/team")

    assert client.index(Organisation("github", f"{github.url}/acme", include="none")).removed
    with pytest.raises(IndexingIncomplete, match="left out"):
        client.sync()
    client.remove(f"{github.url}/acme")
    declared.write_text(f'[seed]\nlocation = "{github.url}/other/seed.git"\n')
    assert (client.sync().removed, list(calls(client))) == (["team/c", "team/d"], ["seed"])


def test_the_webhook_has_the_servers_tls_and_needs_a_secret(indexer, launch, tmp_path):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "pem")
    server = indexer(tls_cert=pem, tls_key=pem)
    unsigned = launch("indexer", index=tmp_path / "index", webhook="127.0.0.1:0")
    authority.configure_trust(context := ssl.create_default_context())
    assert post(server, *from_github("acme/a", event="ping"), context=context)[0] == 200
    assert unsigned.process.wait(PATIENCE) == 2
    until(lambda: "--webhook-secret" in "".join(unsigned.lines), 10)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('exlude = ["a"]', "may have only include"),
        ('forks = "no"', "true or false"),
        ("exclude = [1]", "list of globs"),
        ('gitlab = "http://127.0.0.1/acme"', "as one of"),
        ('[again]\ngitea = "http://127.0.0.1/Acme/"', "same organisation"),
    ],
)
def test_a_slip_in_the_list_is_refused(rest, message, tmp_path):
    (file := tmp_path / "list.toml").write_text(
        f'[acme]\r\ngitea = "http://127.0.0.1/acme"\r\n{rest}', "utf-8-sig"
    )
    with pytest.raises(InvalidRequest, match=message):
        read_declaration(file)
