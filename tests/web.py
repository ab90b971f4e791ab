"""What stands between a user and the portal: a real browser, and a real proxy that ends TLS.

Fixtures import their own packages, since the run at the lowest versions loads this file without them.
"""

import socket
from contextlib import contextmanager

import pytest
from servers import program, running, scratch

PLAIN_HOST = "portal.test"  # loopback, by a name that the browser does not trust as it does localhost


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    arguments = ["--disable-background-networking", f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture(scope="session")
def authority():
    import trustme

    return trustme.CA()


@contextmanager
def tls_proxy(authority, port, locations, settings=""):
    """nginx with its default limits. `locations` holds the addresses that take turns at each of its own."""
    upstreams = "".join(
        f"upstream to{number} {{ {''.join(f'server {each};' for each in addresses)} }}"
        for number, addresses in enumerate(locations.values())
    )
    routes = "".join(
        f"location {location} {{ proxy_pass http://to{number}; }}"
        for number, location in enumerate(locations)
    )
    folders = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    with scratch() as folder:
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
        (folder / "nginx.conf").write_text(f"""
            user root;  # ignored for others; root otherwise needs the group `nobody`, which Debian lacks
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; {settings} {folders} {upstreams}
                server {{
                    listen 127.0.0.1:{port} ssl; ssl_certificate tls.pem; ssl_certificate_key tls.pem;
                    proxy_http_version 1.1; proxy_set_header Host $http_host; {routes}
                }}
            }}""")
        with running(
            [program("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"],
            lambda: socket.create_connection(("127.0.0.1", port)).close() is None,
        ):
            yield f"https://127.0.0.1:{port}"
