"""How the portal starts, and what it refuses to start as."""

import re
import ssl
import subprocess
import sys

import httpx2
import pytest
import trustme
from idiomary_portal.access import remote
from servers import free_port

import idiomary
from idiomary.cli.serving import read_settings
from idiomary.errors import InvalidRequest, PermissionDenied
from idiomary.serving.process import Process


def get(address, **headers):
    return httpx2.get(address, headers=headers, timeout=60, trust_env=False)


def test_one_process_serves_everything_and_needs_no_token_on_loopback(serve, index):
    searcher = f"127.0.0.1:{free_port()}"
    with serve("", "--http", "--index", index, "--listen", searcher) as address:
        assert "5 uses in 2 repositories" in get(f"http://{address}/search?q=json.load").text
        # Such a searcher must not be opened to the network.
        with pytest.raises(PermissionDenied, match="--tokens"):
            remote(idiomary.connect(searcher), exposed=True)("any token")


def test_an_exposed_portal_uses_a_searcher_that_checks_tokens(searcher, embedded):
    engine = remote(idiomary.connect(searcher), exposed=True)(embedded.tokens["shop"])
    assert engine.uses("json.load").total == 4


def test_behind_a_proxy_with_tls(serve, searcher, embedded, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(context)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "tls.pem"
    )
    flags = ["--server", searcher, "--tls-cert", pem, "--tls-key", pem, "--allow-host", "Code.Example"]
    with (
        serve("portal", "--http", *flags, "--visitor-token", embedded.tokens["shop"]) as address,
        httpx2.Client(base_url=f"https://{address}", verify=context, timeout=60, trust_env=False) as client,
    ):
        client.headers.update({"host": "code.example", "origin": "https://code.example"})
        assert client.get("/api/v1/uses?apis=json.load").json()["total"] == 4
        assert client.get("/api/v1/uses?apis=json.load", headers=embedded.bearer()).json()["total"] == 5
        assert (
            "Secure" in client.post("/sign-in", data={"token": embedded.tokens["all"]}).headers["set-cookie"]
        )


def test_a_searcher_that_is_down_is_reported(serve):
    with serve("portal", "--http", "--server", f"127.0.0.1:{free_port()}") as address:
        page, answer = (get(f"http://{address}{path}") for path in ("/search?q=len", "/api/v1/status"))
    assert (page.status_code, answer.status_code) == (503, 503)
    for response in (page, answer):
        assert "search service does not answer" in response.text
        assert not re.search("127.0.0.1|connect", response.text)


def test_an_open_index_is_not_served_off_loopback(command, index):
    result = command("serve", "portal", "--index", index, "--http", "192.0.2.1:0", timeout=120)
    assert result.returncode == 2
    assert "visitors must be authenticated" in result.stderr


def test_a_visitor_token_needs_a_host_name_off_loopback(index, tokens_file, embedded):
    """No port is opened: the service is only set up."""
    flags = [f"--index={index}", f"--tokens={tokens_file}", f"--visitor-token={embedded.tokens['shop']}"]
    name, options, (module,) = read_settings(["portal", "--http=0.0.0.0:0", *flags])
    with pytest.raises(InvalidRequest, match="--visitor-token needs --allow-host"):
        module.start(Process(name, options))


@pytest.mark.parametrize("arguments", [["mcp"], ["serve", "portal"]])
def test_a_missing_extra_is_named(arguments):
    program = "import sys; sys.modules.update(mcp=None, starlette=None); import idiomary.cli.__main__"
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.endswith("pip install 'idiomary[portal]'\n")
