"""The JSON API, and what guards every route."""

import json
import re

import pytest

from idiomary.rpc.convert import to_json

REQUESTS = {
    "search": {"apis": ["json.load", "open"], "k": 2, "explain": True},
    "uses": {"apis": ["json.load"], "limit": 50},
    "show": {"api": "Cart", "no_tests": True},
    "ask": {"question": "unlock with the master key, and load json"},
    "context": {"task": "unlock with the master key, and load json", "budget": 900},
    "like": {"code": "json.load(open(path))"},
    "mine": {"k": 3},
    "complete": {"prefix": "unl"},
    "profile": {"apis": ["json.load"]},
    "source": {"repository": "shop", "path": "sales.ipynb"},
    "status": {"repositories": ["shop"]},
}
PAGES = [
    "/search?q=json.load",
    "/search?q=json.load&repo=shop",
    "/search?q=unlock_vaul",
    "/search?q=unlock+with+the+master+key",
    "/uses?q=json.load",
    "/growth?q=json.load",
    "/show?q=unlock_vaul",
    "/like?code=json.load(open(path))",
    "/idioms",
    "/status",
]
ENTRANCES = [("GET", "/"), ("GET", "/api/v1/status"), ("POST", "/mcp"), ("POST", "/sign-in")]


def test_json_is_the_engines_answer_by_post_and_by_get(client, engine):
    for query, fields in REQUESTS.items():
        expected = json.loads(to_json(getattr(engine, query)(**fields)))
        assert client.post(f"/api/v1/{query}", json=fields).json() == expected
        assert client.get(f"/api/v1/{query}", params=fields).json() == expected


def test_status_is_paged(client):
    first = client.get("/api/v1/status?page_size=1").json()
    second = client.get("/api/v1/status", params={"page_token": first["next_page_token"]}).json()
    assert [[each["name"] for each in page["repositories"]] for page in (first, second)] == [
        ["shop"],
        ["vault"],
    ]


@pytest.mark.parametrize(
    ("address", "body", "status", "words"),
    [
        ("search", b"{", 400, "not a valid SearchRequest"),
        ("search", b"\xff", 400, "not a valid SearchRequest"),
        ("search", b"[1]", 400, "not a valid SearchRequest"),
        ("search?api=len", b"", 400, 'no field named "api"'),
        ("search?apis=len&k=many", b"", 400, "not a valid SearchRequest"),
        ("search?apis=len&k=0", b"", 400, "k must be between"),
        ("search?apis=len&repositories=gone", b"", 404, "no repository is named"),
        ("serch", b"", 404, "there is no such query"),
        ("source?repository=shop&path=secrets.txt", b"", 404, "is indexed"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(client, address, body, status, words):
    response = client.post(f"/api/v1/{address}", content=body)
    assert response.status_code == status
    assert response.json()["error"]["reason"] == {400: "INVALID_REQUEST", 404: "NOT_FOUND"}[status]
    assert words in response.json()["error"]["message"]


def test_a_bad_address_gets_a_page(client):
    expected = {
        "/nowhere": (404, "no such page"),
        "/search?q=len&k=x": (400, "must be a number"),
        "/uses": (400, "at least one API"),
        "/uses?q=json.load&idiom=gone": (404, "has no idiom"),
        "/source?repository=shop&path=../vault/vault/keys.py": (404, "is indexed"),
        "/like?code=1": (400, "calls nothing"),
    }
    for address, (status, words) in expected.items():
        response = client.get(address)
        assert (response.status_code, words in response.text) == (status, True), address


def test_long_input_is_answered_or_refused(client):
    code = "json.load(open(path))\n" + "# a comment\n" * 1000
    assert "Places like it" in client.post("/like", data={"code": code}).text
    assert client.post("/api/v1/like", json={"code": "x" * (1 << 20)}).status_code == 413


def test_uses_are_paged(client):
    (token,) = set(re.findall(r'page=(\w+)">Next', client.get("/uses?q=math.floor").text))
    assert client.get(f"/uses?q=math.floor&page={token}").text.count('class="place"') == 50


@pytest.mark.parametrize("authorization", ["", "Bearer a-token-that-is-unknown"])
def test_nothing_is_served_without_a_token(client, authorization):
    client.headers["authorization"] = authorization
    responses = [
        client.get(page) for page in ["/", "/like", "/source?repository=shop&path=sales.ipynb", *PAGES]
    ]
    responses += [client.post(f"/api/v1/{query}", json=fields) for query, fields in REQUESTS.items()]
    responses.append(client.post("/mcp", json={}))
    assert {(each.status_code, each.headers["www-authenticate"]) for each in responses} == {(401, "Bearer")}


def test_a_limited_token_sees_nothing_of_other_repositories(client, portal):
    def telling(name):
        client.headers.update(portal.bearer(name))
        texts = {page: client.get(page) for page in PAGES}
        texts |= {query: client.post(f"/api/v1/{query}", json=fields) for query, fields in REQUESTS.items()}
        assert {response.status_code for response in texts.values()} == {200}
        return {where for where, response in texts.items() if "vault" in response.text}

    assert telling("all") >= {*PAGES, "search", "uses", "ask", "context", "like", "complete", "profile"}
    assert telling("shop") == set()
    for address in ("/source?repository={0}&path={0}/keys.py", "/search?q=json.load&repo={0}"):
        hidden, absent = (client.get(address.format(name)) for name in ("vault", "other"))
        assert (hidden.status_code, hidden.text.replace("vault", "other")) == (404, absent.text)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "evil.example"}, 421),
        ({"host": "localhost.evil.example:8080", "origin": "http://localhost.evil.example:8080"}, 421),
        ({"host": "[::1"}, 421),
        ({"origin": "http://evil.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers, status):
    assert {client.request(*entrance, headers=headers).status_code for entrance in ENTRANCES} == {status}


def test_signing_in_leads_nowhere_else(client, portal):
    for destination in ("//evil.example", "/\\evil.example", "/\t/evil.example", "https://evil.example"):
        response = client.post("/sign-in", data={"token": portal.tokens["all"], "next": destination})
        assert response.next_request.url.host == "127.0.0.1"


def test_answers_are_not_for_shared_caches(client):
    for address in ("/", "/api/v1/status", "/nowhere"):
        headers = client.get(address, headers={"x-request-id": "mine"}).headers
        assert (headers["cache-control"], headers["x-request-id"]) == ("no-store", "mine")
        assert "default-src 'none'" in headers["content-security-policy"]
