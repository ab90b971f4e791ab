"""Keys that change, a provider that is down, claims of other shapes, and settings that are refused."""

import pytest

from idiomary.cli.serving import read_settings
from idiomary.errors import InvalidRequest, PermissionDenied, ProviderUnavailable, Unauthenticated
from idiomary.serving.access import tokens_of
from idiomary.serving.process import Process
from idiomary.serving.sign_on import provider as fetching
from tests.sign_on.provider import Provider, new_key

PORTAL = "https://idiomary.example"


@pytest.fixture
def flags(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    (tmp_path / "rules.toml").write_text('payments = ["payments/*"]\r\n', "utf-8-sig")
    return {
        "--oidc-issuer": "https://127.0.0.1:1",
        "--oidc-ca": tmp_path / "authority.pem",
        "--oidc-rules": tmp_path / "rules.toml",
        "--portal-url": PORTAL,
    }


def settings(service, flags):
    return read_settings([service, *(f"{flag}={value}" for flag, value in flags.items() if value)])


def accepted(flags):
    return tokens_of(settings("searcher", flags)[1])


def test_keys_rotate_and_outlast_an_outage(authority, key, flags, monkeypatch):
    monkeypatch.setattr(fetching, "_PAUSE_SECONDS", 0)
    provider, next_key = Provider(authority), new_key()
    early, late = (accepted(flags | {"--oidc-issuer": provider.issuer}) for _ in range(2))
    with provider.running(key):
        old = provider.token("payer", PORTAL)
        assert early.check(old).repositories == {"payments/*"}
        with pytest.raises(ProviderUnavailable):
            accepted(flags | {"--oidc-issuer": provider.issuer, "--oidc-ca": None}).check(old)
    with provider.running(next_key, key):
        new = provider.token("payer", PORTAL)
    with monkeypatch.context() as later:
        later.setattr(fetching, "_KEPT_SECONDS", 0)
        assert early.check(old).name == "user:payer@example.com"
    for server, token in [(early, new), (late, old)]:
        with pytest.raises(ProviderUnavailable):
            server.check(token)
    with provider.running(next_key):
        assert early.check(new) == late.check(new)
        with pytest.raises(Unauthenticated, match="does not publish"):
            early.check(old)


@pytest.mark.parametrize(
    ("claim", "claims", "groups"),
    [
        ("groups", {}, []),
        ("groups", {"groups": ["a", 1, {}]}, ["a"]),
        ("hd", {"hd": "example.com"}, ["example.com"]),
        ("realm_access.roles", {"realm_access": {"roles": ["a"]}}, ["a"]),
        ("realm_access.roles", {"realm_access": "roles"}, []),
        ("https://example.com/groups", {"https://example.com/groups": ["a"]}, ["a"]),
    ],
)
def test_groups_are_found_where_providers_put_them(flags, claim, claims, groups):
    users = accepted(flags | {"--oidc-groups-claim": claim}).users
    assert users.described_by({"sub": "1", "exp": 1, **claims}).groups == groups


def test_groups_that_were_left_out_for_their_number_are_not_taken_for_none(flags):
    with pytest.raises(PermissionDenied, match="so many groups"):
        accepted(flags).users.described_by({"sub": "1", "exp": 1, "_claim_names": {"groups": "src1"}})


@pytest.mark.parametrize("rule", ['a = "b"', 'example.com = ["b"]', '[a]\nrole = "admin"', "["])
def test_a_doubtful_rule_stops_the_start(flags, rule):
    flags["--oidc-rules"].write_text(rule)
    with pytest.raises(InvalidRequest, match=r"rules\.toml"):
        accepted(flags)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"--oidc-issuer": "http://login.example"}, "https://"),
        ({"--oidc-issuer": None}, "needs --oidc-issuer"),
        ({"--oidc-rules": None}, "needs --oidc-rules"),
        ({"--oidc-ca": "/no/such/file"}, "certificate authority"),
        ({"--portal-url": f"{PORTAL}/code"}, "only a scheme and a host"),
        ({"--portal-url": None}, "--oidc-audience"),
        ({"--session-secret": "short"}, "32 characters"),
        ({"--oidc-client-id": "idiomary"}, "--session-secret"),
    ],
)
def test_incomplete_or_unsafe_settings_stop_the_start(flags, changes, words):
    with pytest.raises(InvalidRequest, match=words):
        name, options, (portal,) = settings("portal", flags | changes)
        portal.start(Process(name, options))
