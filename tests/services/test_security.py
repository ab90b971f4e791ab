import hashlib
import re
from dataclasses import replace

import httpx2
import pytest
import trustme

import idiomary
from idiomary.cli.serving import read_settings
from idiomary.engine.interface import Only
from idiomary.engine.requests import SearchFilters
from idiomary.errors import InvalidRequest, NotFound, PermissionDenied, Unauthenticated, Unavailable
from idiomary.rpc.channels import Peer
from idiomary.rpc.tls import Tls
from idiomary.serving.access import Permissions, Tokens
from idiomary.serving.process import Process
from tests.services.workload import QUERIES, SNIPPET

ADMIN, READER, TEAM, EARLY, HOOK, SERVICE = (
    f"{name}-0123456789abcdef" for name in ("admin", "reader", "team", "early", "hook", "service")
)
TOKENS = f"""
admin = {{ token = "{ADMIN}", role = "admin" }}
reader = {{ sha256 = "{hashlib.sha256(READER.encode()).hexdigest()}", role = "read" }}
team = {{ token = "{TEAM}", role = "read", repositories = ["json", "planned"] }}
early = {{ token = "{EARLY}", role = "read", repositories = ["planned"] }}
hook = {{ token = "{HOOK}", role = "admin", repositories = ["json"] }}
"""
# Besides those that name a repository, each of these would show something of `email` or `logging`.
PROBES = {name: query for name, query in QUERIES.items() if "limited" not in name} | {
    "suggestions": lambda engine: engine.search("parsedat"),
    "names": lambda engine: engine.complete("par"),
    "descriptions": lambda engine: engine.ask("format a log record"),
}


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    (path := tmp_path_factory.mktemp("secrets") / "tokens.toml").write_text(TOKENS)
    return path


@pytest.fixture(scope="module")
def server(launch_for_module, sources, tokens):
    server = launch_for_module(
        index=tokens.parent / "index", tokens=tokens, root=sources[0].parent, http="127.0.0.1:0"
    )
    idiomary.connect(server.address, token=ADMIN).index(sources)
    return server


@pytest.fixture(scope="module")
def client(server):
    return idiomary.connect(server.address)


@pytest.fixture(scope="module")
def only_json(sources, tmp_path_factory):
    engine = idiomary.open(tmp_path_factory.mktemp("json") / "index")
    engine.index(sources[1])
    return engine


@pytest.mark.parametrize("token", [None, "wrong", SERVICE])
def test_every_call_needs_a_known_token(token, client):
    for call in (*QUERIES.values(), lambda engine: engine.status(), lambda engine: engine.compact()):
        with pytest.raises(Unauthenticated):
            call(client.with_token(token))


@pytest.mark.parametrize("token", [READER, HOOK])
def test_changes_need_an_admin_token_for_all_repositories(token, client, sources):
    client = client.with_token(token)
    assert client.uses("len").total
    for change in (
        client.compact,
        client.embed,
        client.train,
        lambda: client.index(sources),
        lambda: client.remove("json"),
    ):
        with pytest.raises(PermissionDenied):
            change()


def test_a_limited_admin_syncs_and_sees_only_its_own(client, server):
    assert [change.status.name for change in client.with_token(HOOK).sync().repositories] == ["json"]
    with pytest.raises(NotFound):
        client.with_token(HOOK).sync("email")
    with pytest.raises(PermissionDenied):
        client.with_token(READER).sync("json")
    listed = {
        token: Peer(server.address, token).call("IndexerService", "ListOperations").operations
        for token in (ADMIN, HOOK)
    }
    assert {operation.caller for operation in listed[HOOK]} == {"hook"}
    with pytest.raises(NotFound):
        Peer(server.address, HOOK).call("IndexerService", "GetOperation", id=listed[ADMIN][0].id)


@pytest.mark.parametrize("probe", PROBES)
def test_a_limited_token_gets_the_answers_of_an_index_without_the_rest(probe, client, only_json):
    assert PROBES[probe](client.with_token(TEAM)) == PROBES[probe](only_json)


def test_a_limited_status_tells_nothing_of_the_rest(client):
    status = client.with_token(TEAM).status(verify=True)
    assert ([each.name for each in status.repositories], status.segments, status.size_bytes) == (
        ["json"],
        0,
        0,
    )


def test_a_token_for_repositories_that_do_not_exist_sees_nothing(client):
    client = client.with_token(EARLY)
    assert not any(
        [
            client.search("len").total_uses,
            client.search("lenn").apis[0].suggestions,
            client.uses("len").uses,
            client.like(SNIPPET).places,
            client.mine().idioms,
            client.ask("parse a date").matches,
            client.complete("le").apis,
            client.status().repositories,
        ]
    )


@pytest.mark.parametrize(
    "ask",
    [
        lambda engine, name: engine.search("len", repositories=["json", name]),
        lambda engine, name: engine.status(repositories=[name]),
        lambda engine, name: engine.uses("len", repositories=[name + "*"]),
        lambda engine, name: engine.uses("len", visible=[name]),
        lambda engine, name: engine.uses("len", idiom="0", idiom_filters=SearchFilters([name])),
        lambda engine, name: engine.source(name, "utils.py"),
        lambda engine, name: engine.ask("parse", libraries=[name]),
    ],
)
def test_a_hidden_repository_fails_as_a_missing_one_does(ask, client):
    messages = set()
    for token, name in [(TEAM, "email"), (TEAM, "nowhere"), (TEAM, "planned"), (ADMIN, "nowhere")]:
        with pytest.raises(NotFound) as failure:
            ask(client.with_token(token), name)
        messages.add(str(failure.value).replace(name, "NAME"))
    assert len(messages) == 1


def test_a_client_can_be_limited_like_an_engine(client, embedded):
    team, nobody = (Permissions(repositories=Only(names)) for names in (["json", "planned"], []))
    remote = client.with_token(READER)
    assert team.limit(remote).search("len") == embedded.search("len", visible=["json"])
    assert team.limit(remote).uses("len", repositories=["*"]) == embedded.uses("len", visible=["json"])
    assert not team.limit(remote).show("email.message.Message").definitions
    assert client.with_token(TEAM).uses("len", repositories=["*"]) == embedded.uses("len", visible=["json"])
    assert nobody.limit(remote).status() == nobody.limit(embedded).status()
    with pytest.raises(NotFound):
        nobody.limit(remote).search("len")


def test_tokens_are_never_logged(client, server):
    client.with_token(TEAM).uses("len")
    assert server.logged("call", method="Uses", caller="team")
    assert "0123456789abcdef" not in "".join(server.lines)


def test_metrics_name_no_repository_query_or_caller(client, server):
    client.with_token(HOOK).sync("json")
    client.with_token(TEAM).search("getaddresses")
    for path in ("/search?q=getaddresses&repo=email", "/email", "/api/email", "/static/email"):
        headers = {"authorization": f"Bearer {ADMIN}"}
        httpx2.get(server.logged("portal")["url"] + path, headers=headers, timeout=60, trust_env=False)
    metrics = server.get("/metrics")
    assert 'route="/search"' in metrics
    assert not re.findall("json|email|logging|getaddresses|hook|team|admin", metrics)


def test_an_edit_to_the_tokens_holds_at_once(tmp_path):
    (path := tmp_path / "tokens.toml").write_text(TOKENS)
    tokens = Tokens(path)
    assert tokens.check(ADMIN).unlimited
    path.write_text(TOKENS.replace(ADMIN, SERVICE))
    with pytest.raises(Unauthenticated):
        tokens.check(ADMIN)
    path.write_text(TOKENS + "[")
    with pytest.raises(Unavailable):
        tokens.check(READER)


@pytest.mark.parametrize(
    "entry",
    [
        'token = "short", role = "read"',
        f'token = "{SERVICE}"',
        f'token = "{SERVICE}", role = "root"',
        f'token = "{SERVICE}", role = "read", repository = ["json"]',
        f'token = "{SERVICE}", role = "read", repositories = "json"',
        f'token = "{TEAM}", role = "admin"',
    ],
)
def test_a_doubtful_tokens_file_is_refused(entry, tmp_path):
    (path := tmp_path / "tokens.toml").write_text(f"{TOKENS}other = {{ {entry} }}")
    with pytest.raises(InvalidRequest, match=r"tokens\.toml"):
        Tokens(path)


@pytest.mark.parametrize("service", ["searcher", "indexer", "embedder", "matcher"])
@pytest.mark.parametrize("host", ["0.0.0.0", "[::]"])
def test_only_loopback_is_served_without_authentication(service, host, index):
    """No port is opened: the service is only set up."""
    assert read_settings([service])[1].listen.is_loopback
    other_guard = [f"--service-token={SERVICE}"] * (service in ("searcher", "indexer"))
    name, options, (module,) = read_settings(
        [service, f"--index={index}", f"--listen={host}:0", *other_guard]
    )
    with pytest.raises(InvalidRequest, match="must be authenticated"):
        module.start(Process(name, options))


@pytest.fixture
def certificates(tmp_path):
    """The settings for a certificate from one authority, and from another."""

    def issue(name):
        authority, files = (
            trustme.CA(),
            {f"tls_{part}": tmp_path / f"{name}-{part}" for part in ("ca", "cert", "key")},
        )
        leaf = authority.issue_cert("127.0.0.1")
        for blob, path in zip(
            (authority.cert_pem, leaf.cert_chain_pems[0], leaf.private_key_pem), files.values(), strict=True
        ):
            blob.write_to_path(path)
        return files

    return issue("ours"), issue("theirs")


def test_tls_outside_and_mutual_tls_with_a_token_inside(certificates, launch, index, embedded):
    ours, theirs = certificates
    matcher = launch("matcher", index=index, service_token=SERVICE, tls_client_ca=ours["tls_ca"], **ours)
    searcher = launch("searcher", index=index, service_token=SERVICE, matcher=matcher.address, **ours)
    assert idiomary.connect(searcher.address, tls_ca=ours["tls_ca"]).like(SNIPPET) == embedded.like(SNIPPET)
    for settings in ({}, {"tls": True}, {"tls_ca": theirs["tls_ca"]}):
        with pytest.raises(Unavailable, match="--tls-ca" if settings else None):
            idiomary.connect(searcher.address, **settings).status()

    trusted, foreign = (Tls.load(ours["tls_ca"], each["tls_key"], each["tls_cert"]) for each in certificates)
    for token, tls, error in [
        (SERVICE, replace(trusted, key=None, certificate=None), Unavailable),
        (SERVICE, foreign, Unavailable),
        (ADMIN, trusted, Unauthenticated),
        (SERVICE, trusted, InvalidRequest),  # let in, and its empty request read
    ]:
        with pytest.raises(error):
            Peer(matcher.address, token, tls).call("MatcherService", "Nearest")


def test_a_bad_tls_file_is_named(certificates):
    ours, theirs = certificates
    with pytest.raises(InvalidRequest, match="theirs-key"):
        Tls.load(None, theirs["tls_key"], ours["tls_cert"])
