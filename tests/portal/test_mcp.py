"""The MCP server, through the SDK's own client."""

import json
import os
import re
import sys
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from idiomary.engine.context.text import count_tokens

pytestmark = pytest.mark.anyio

CALLS = {
    "find_apis": {"question": "unlock with the master key, and load json"},
    "get_context": {"task": "unlock with the master key, and load json"},
    "get_examples": {"apis": ["json.load"]},
    "list_uses": {"apis": ["json.load"]},
    "get_definition": {"api": "keys.unlock_vault"},
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def over_http(portal, token="all", **options):
    async with (
        httpx2.AsyncClient(headers=portal.bearer(token), timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{portal.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


def over_stdio(*flags, env=None):
    arguments = ["-m", "idiomary.cli", "mcp", *map(str, flags)]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | (env or {})))


async def test_the_documented_configuration_works_with_no_path_or_working_folder(index):
    page = (Path(__file__).parents[2] / "docs/mcp.md").read_text("utf-8")
    written = page.partition("```json")[2].partition("```")[0]
    filled = written.replace("/path/to/.venv", sys.prefix).replace("/path/to/.idiomary", str(index))
    server = json.loads(filled)["mcpServers"]["idiomary"]
    env = os.environ | {"PATH": ""}
    async with Client(StdioServerParameters(**server, env=env, cwd="/")) as client:
        assert "Courier(Courier):" in await call(client, "get_context", task="write a courier")


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


async def test_from_a_question_to_the_places_over_stdio(index):
    async with over_stdio("--index", index) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
            [*CALLS, "read_source", "review_code"], True
        )
        found = await call(client, "find_apis", question="load the prices")
        assert "load_prices(path)\nLoad the prices from a JSON file.\n" in found
        assert "defined at shop/shop/prices.py:3" in found
        examples = await call(client, "get_examples", apis=["json.load"])
        idiom = re.search(
            r"# shop/shop/\w+\.py:6; idiom (\w+); 3 of 5 places have: .*with open.*\nimport json\n", examples
        )
        uses = await call(client, "list_uses", apis=["json.load"], idiom=idiom[1])
        assert uses.splitlines()[1] == "shop/shop/orders.py:6: return json.load(file)  # call in load_orders"
        assert re.findall(r"(\w+)\.py:6", uses) == ["orders", "prices", "stock"]


async def test_from_a_definition_to_its_uses_and_their_source(embedded):
    async with over_http(embedded) as client:
        definition = await call(client, "get_definition", api="Cart")
        assert "Bases: dict\n" in definition
        assert "- method total(tax=0.0) -> float: Add up the prices.\n" in definition
        uses = await call(client, "list_uses", apis=["Cart.total"], possible=True, paths=["carts.py"])
        assert re.findall(r"py:(\d+): .*# (.*)", uses) == [
            ("9", "call in bill"),
            ("9", "possible call in bill"),
        ]
        assert "The filters hide all 1" in await call(
            client, "list_uses", apis=["Cart.total"], kinds=["override"]
        )
        read = partial(call, client, "read_source", repository="shop")
        assert (
            await read(path="shop/carts.py", first_line=7, last_line=7)
            == "```python\n7: def bill(other):\n```\n"
        )
        assert await read(path="sales.ipynb", cell=2) == "```python\n1: import json\n2: import csv\n```\n"
        part = await read(path="shop/many.py", budget=100)
        assert (count_tokens(part) <= 100, "More with first_line" in part) == (True, True)
    async with over_http(embedded, "shop") as limited:
        assert (
            await limited.call_tool("read_source", {"repository": "vault", "path": "vault/keys.py"})
        ).is_error


async def test_stdio_passes_its_token_to_a_searcher(searcher, remote):
    async with over_stdio("--server", searcher, env={"IDIOMARY_TOKEN": remote.tokens["shop"]}) as client:
        assert (await call(client, "list_uses", apis=["json.load"])).startswith("Uses of json.load: 4\n")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_tokens_limits_hold(portal, mode):
    async with over_http(portal, mode=mode) as everything, over_http(portal, "shop", mode=mode) as limited:
        for tool, arguments in CALLS.items():
            assert "vault/vault/keys.py" in await call(everything, tool, **arguments)
            assert "vault" not in (await call(limited, tool, **arguments)).replace(
                arguments.get("api", "?"), ""
            )
            refused = await limited.call_tool(tool, {**arguments, "repositories": ["vault"]})
            assert refused.is_error
            assert "no repository is named 'vault'" in refused.content[0].text


async def test_answers_keep_to_their_budget(embedded):
    async with over_http(embedded) as client:
        for tool, arguments in (CALLS | {"list_uses": {"apis": ["math.floor"]}}).items():
            texts = {
                budget: await call(client, tool, **arguments, budget=budget) for budget in (100, 200, 2000)
            }
            assert all(0 < count_tokens(text) <= budget for budget, text in texts.items())
            assert texts[100] != texts[2000]
            assert texts[200].count("```") % 2 == 0


async def test_pages_of_uses_leave_nothing_out(embedded):
    lines, token = [], [""]
    async with over_http(embedded) as client:
        while token:
            page = await call(client, "list_uses", apis=["math.floor"], page_token=token[0])
            lines += re.findall(r"many\.py:(\d+)", page)
            token = re.findall(r'page_token "(\w+)"', page)
    assert lines == [str(line) for line in range(2, 252)]


async def test_mistakes_are_explained(embedded):
    async with over_http(embedded) as client:
        assert "Near names: json.load" in await call(client, "get_examples", apis=["json.laod"])
        assert "Nothing here matches" in await call(client, "get_context", task="xylophone")
        result = await client.call_tool("get_examples", {"apis": ["a-b"]})
        assert result.is_error
        assert "is not an API name" in result.content[0].text
