"""An organisation's set-up: a provider, and two portals behind one TLS proxy.

One portal shares its process with the searcher, and the other is that searcher's client.
"""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from servers import free_port
from web import tls_proxy

import idiomary
from idiomary.engine.indexing.updating import SourceSpec
from tests.services.launching import Service
from tests.sign_on.provider import BRIEF, CLIENT_ID, CLIENT_SECRET, Provider, new_key

RULES = 'payments = ["payments/*"]\nsearch = ["search/api"]\n'
TOKENS = """
operator = { token = "operator-0123456789", role = "admin" }
hook = { token = "hook-0123456789abcd", role = "admin", repositories = ["pay*"] }
"""
SOURCE = "import json\n\ndef read_{0}(path):\n    return json.load(open(path), {0}_hook=True)\n"


@pytest.fixture(scope="session")
def key():
    return new_key()


@pytest.fixture(scope="module")
def organisation(authority, key, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("organisation"), free_port()
    provider = Provider(authority, url := f"https://127.0.0.1:{port}")
    authority.cert_pem.write_to_path(folder / "authority.pem")
    (rules := folder / "rules.toml").write_text(RULES)
    (tokens := folder / "tokens.toml").write_text(TOKENS)
    flags = {
        "http": "127.0.0.1:0",
        "oidc_issuer": provider.issuer,
        "oidc_ca": folder / "authority.pem",
        "oidc_rules": rules,
        "oidc_audience": BRIEF,
        "oidc_client_id": CLIENT_ID,
        "portal_url": url,
        "env": {"IDIOMARY_OIDC_CLIENT_SECRET": CLIENT_SECRET, "IDIOMARY_SESSION_SECRET": "s" * 32},
    }
    listen = f"127.0.0.1:{free_port()}"
    with (
        Service(index=folder / "index", root=folder, tokens=tokens, listen=listen, **flags) as whole,
        Service("portal", listen=None, server=listen, **flags) as replica,
        ExitStack() as providing,
    ):
        providing.enter_context(provider.running(key))
        operator = idiomary.connect(whole.address, token="operator-0123456789")

        def add(name):
            (root := folder / name).mkdir(parents=True)
            (root / "main.py").write_text(SOURCE.format(name.partition("/")[0]))
            operator.index(SourceSpec(str(root), name=name))

        @contextmanager
        def outage():
            providing.close()
            try:
                yield
            finally:
                providing.enter_context(provider.running(key))

        add("payments/api")
        add("search/api")
        first, second = (each.logged("portal")["url"].removeprefix("http://") for each in (whole, replica))
        # Every sign-on is begun by one portal and ended by the other.
        locations = {"/": [first, second], "= /sign-on": [first], "= /sign-on/callback": [second]}
        with tls_proxy(authority, port, locations):
            yield SimpleNamespace(
                url=url,
                provider=provider,
                whole=whole,
                replica=replica,
                operator=operator,
                rules=rules,
                add=add,
                outage=outage,
                locations=locations,
            )
