"""One small index, served twice by real processes: read in process, and through a searcher."""

import inspect
import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
import pytest
from servers import free_port, http, running

import idiomary

SCRIPT = "<script>alert(1)</script>"
TOKENS = {"all": "token-for-all-of-it", "shop": "token-for-the-shop"}
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": "# Sales"},
        {"cell_type": "code", "source": "import json\nimport csv"},
        {"cell_type": "code", "source": "name = 'sales.csv'\nrows = csv.reader(open(name))"},
    ]
}
SHOP = {
    **{
        f"shop/{name}.py": f'''
            import json

            def load_{name}(path):
                """Load the {name} from a JSON file."""
                with open(path, encoding="utf-8") as file:
                    return json.load(file{extra})
            '''
        for name, extra in {"prices": ", parse_float=str", "stock": "", "orders": ""}.items()
    },
    "shop/api.py": "import json\n\ndef parse(stream):\n    return json.load(stream), json.loads('{}')",
    "shop/many.py": "import math\n" + "".join(f"x{n} = math.floor({n})\n" for n in range(250)),
    "<script>alert(1)</script>/banner.py": f'''
        import html

        def render_banner(title="{SCRIPT}"):
            """Render the banner {SCRIPT} of a page."""
            return html.unescape("{SCRIPT}")  # \u202e {SCRIPT}

        render_banner()
        ''',
    "shop/carts.py": '''
        class Cart(dict):
            """What a customer is about to buy."""

            def total(self, tax=0.0) -> float:
                """Add up the prices."""

        def bill(other):
            return (Cart()
                .total()) + other.total()
        ''',
    "shop/couriers.py": '''
        class Courier:
            def quote(self, parcel): ...

        class PostCourier(Courier):
            def quote(self, parcel):
                return parcel.weigh() * 2

        class BikeCourier(Courier):
            def quote(self, parcel):
                return f"<script>alert({parcel.weigh()})</script>"

        class Parcel:
            def weigh(self):
                """Put the parcel on the scales."""
        ''',
    "sales.ipynb": json.dumps(NOTEBOOK),
    "<script>.ipynb": "not JSON",
    "secrets.txt": "not Python",
}
VAULT = {
    "vault/keys.py": '''
        import json

        def unlock_vault(path):
            """Unlock the vault with the master key."""
            return json.load(open(path), vault_hook=True)

        unlock_vault("key")
        '''
}


@dataclass(frozen=True)
class Portal:
    url: str
    tokens: dict[str, str]

    def bearer(self, name="all"):
        return {"authorization": f"Bearer {self.tokens[name]}"}


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """The repository `shop`, at a commit with a web host, and `vault`, which one token may not read."""
    root = tmp_path_factory.mktemp("portal")
    for repository, files in {"shop": SHOP, "vault": VAULT}.items():
        for path, text in files.items():
            (root / repository / path).parent.mkdir(parents=True, exist_ok=True)
            (root / repository / path).write_text(inspect.cleandoc("\n" + text) + "\n", "utf-8")
    git = ["git", "-C", root / "shop", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for step in ("init -q", "remote add origin https://github.com/acme/shop", "add .", "commit -qm Start"):
        subprocess.run([*git, *step.split()], check=True)
    idiomary.open(root / "index").index([root / "shop", root / "vault"])
    return root / "index"


@pytest.fixture(scope="session")
def engine(index):
    return idiomary.open(index)


@pytest.fixture(scope="session")
def tokens_file(index):
    file = index.parent / "tokens.toml"
    file.write_text(
        f'all = {{token = "{TOKENS["all"]}", role = "read"}}\n'
        f'shop = {{token = "{TOKENS["shop"]}", role = "read", repositories = ["shop"]}}\n'
    )
    return file


@pytest.fixture(scope="session")
def serve():
    """Run `idiomary serve`, until the block ends. It gets the address of `flag`."""

    @contextmanager
    def serve(service, flag, *arguments):
        address, probes = (f"127.0.0.1:{free_port()}" for _ in range(2))
        command = [sys.executable, "-m", "idiomary.cli", "serve", *service.split(), flag, address, *arguments]
        with running([*command, "--metrics", probes], lambda: http(f"http://{probes}/readyz") == ""):
            yield address

    return serve


@pytest.fixture(scope="session")
def searcher(serve, index, tokens_file):
    with serve("searcher", "--listen", "--index", index, "--tokens", tokens_file) as address:
        yield address


@pytest.fixture(scope="session")
def embedded(serve, index, tokens_file):
    with serve("portal", "--http", "--index", index, "--tokens", tokens_file) as address:
        yield Portal(f"http://{address}", TOKENS)


@pytest.fixture(scope="session")
def remote(serve, searcher):
    with serve("portal", "--http", "--server", searcher) as address:
        yield Portal(f"http://{address}", TOKENS)


@pytest.fixture(params=["embedded", "remote"])
def portal(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def client(portal):
    """An HTTP client with the token for everything."""
    with httpx2.Client(base_url=portal.url, headers=portal.bearer(), timeout=60, trust_env=False) as client:
        yield client
