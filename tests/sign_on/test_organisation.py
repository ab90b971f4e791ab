"""Users of a real provider, in a real browser and through every other interface."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import anyio
import httpx2
import jwt
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import expect
from servers import eventually, free_port
from web import tls_proxy

from idiomary.errors import NotFound, PermissionDenied, Unauthenticated
from idiomary.serving.sign_on.sessions import Sessions, User
from tests.sign_on.provider import BRIEF, MANY, PROGRAM_CALLBACK, Provider

TEAMS = [("payer", "payments", "search"), ("seeker", "search", "payments")]
SHARED = "/search?q=json.load"

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser, organisation):
    with browser.new_context(base_url=organisation.url, ignore_https_errors=True) as context:
        yield context.new_page()


@pytest.fixture
def http(organisation):
    settings = {"verify": organisation.provider.trust, "timeout": 60, "trust_env": False}
    with httpx2.Client(base_url=organisation.url, **settings) as client:
        yield client


def sign_on(page, user, address=SHARED):
    page.goto(address)
    page.get_by_role("link", name="Sign in with your organisation").click()
    page.get_by_label("User").fill(user)
    page.keyboard.press("Enter")


def begin(organisation, http, user, url="", **changes):
    """A sign-on without a browser, up to the parameters of its callback."""
    address = http.get(f"{url}/sign-on", params={"next": "//other.example"}).next_request.url
    return organisation.provider.authorize(str(address.copy_merge_params(changes)), user)


def seen_with(organisation, token):
    return [each.name for each in organisation.operator.with_token(token).status().repositories]


@contextmanager
def ruling(organisation, more):
    before = organisation.rules.read_text()
    organisation.rules.write_text(before + more)
    try:
        yield
    finally:
        organisation.rules.write_text(before)


@pytest.mark.parametrize(("user", "own", "other"), TEAMS)
def test_in_the_browser_each_user_sees_only_their_repositories(page, organisation, command, user, own, other):
    sign_on(page, user)
    page.wait_for_url(SHARED)
    expect(page.locator("article .place b")).to_have_text([f"{own}/api"])
    for address in ("/uses?q=json.load", "/status"):
        for _ in "either portal", "and the other":
            text = page.request.get(address).text()
            assert (f"{own}/api" in text, f"{other}/api" in text) == (True, False)
    assert page.request.get(f"/source?repository={other}/api&path=main.py").status == 404
    (cookie,) = page.context.cookies(organisation.url)
    assert (cookie["httpOnly"], cookie["secure"]) == (True, True)

    page.get_by_role("link", name="Account").click()
    expect(page.locator("h1")).to_have_text(f"{user}@example.com")
    variables = {"IDIOMARY_TOKEN": page.locator(".token code").text_content()}
    listed = command("uses", "json.load", "--server", organisation.whole.address, env=variables).stdout
    assert (f"{own}_hook" in listed, f"{other}_hook" in listed) == (True, False)


@pytest.mark.parametrize(("user", "own", "other"), TEAMS)
def test_a_providers_token_reads_only_its_repositories_and_never_writes(organisation, http, user, own, other):
    token = organisation.provider.token(user, organisation.url)
    for _ in "either portal", "and the other":
        answer = http.get("/api/v1/uses?apis=json.load", headers={"authorization": f"Bearer {token}"}).json()
        assert [use["repository"] for use in answer["uses"]] == [f"{own}/api"]
    client = organisation.operator.with_token(token)
    assert [use.repository for use in client.uses("json.load").uses] == [f"{own}/api"]
    with pytest.raises(NotFound):
        client.source(f"{other}/api", "main.py")
    for change in (client.sync, client.compact, lambda: client.remove(f"{own}/api")):
        with pytest.raises(PermissionDenied):
            change()

    caller = f"user:{user}@example.com"
    assert organisation.whole.logged("call", method="Source", caller=caller)
    for portal in (organisation.whole, organisation.replica):
        assert portal.logged("request", route="/api/v1/uses", caller=caller)
        assert not re.search(r"eyJ|idiomary\.\.|code=", "".join(portal.lines))


@pytest.mark.parametrize(("user", "own", "other"), TEAMS)
def test_an_mcp_client_finds_the_provider_from_the_portals_address_alone(organisation, user, own, other):
    class Storage:
        async def get_tokens(self, *_): ...

        get_client_info = set_tokens = set_client_info = get_tokens

    async def open_browser(address):
        returned.update(organisation.provider.authorize(address, user))

    async def come_back():
        return AuthorizationCodeResult(**returned)

    async def list_uses():
        registration = OAuthClientMetadata(
            redirect_uris=[PROGRAM_CALLBACK], grant_types=["authorization_code"]
        )
        auth = OAuthClientProvider(address, registration, Storage(), open_browser, come_back)
        settings = {"verify": organisation.provider.trust, "timeout": 60, "trust_env": False}
        async with (
            httpx2.AsyncClient(auth=auth, **settings) as http,
            Client(streamable_http_client(address, http_client=http)) as client,
        ):
            return (await client.call_tool("list_uses", {"apis": ["json.load"]})).content[0].text

    address, returned = f"{organisation.url}/mcp", {}
    with ThreadPoolExecutor() as threads:  # Playwright's event loop has this thread
        listed = threads.submit(anyio.run, list_uses).result()
    assert (f"{own}/api" in listed, other in listed) == (True, False)


def test_bad_tokens_are_refused_everywhere_with_the_reason(organisation, http, authority, key):
    provider, url = organisation.provider, organisation.url
    expired, good = provider.token("payer", BRIEF), provider.tokens("payer", url)
    with Provider(authority).running(key) as twin:  # with the same key, so only its name gives it away
        foreign = twin.token("payer", url)
    claims = jwt.decode(good["access_token"], options={"verify_signature": False})
    header, _, signature = good["access_token"].split(".")
    promoted = jwt.encode(claims | {"groups": ["search"]}, None, "none", {"kid": key["kid"]})
    sessions, user = Sessions("s" * 32, provider.issuer), User("payer", ["payments"], int(time.time()) + 3600)
    assert (
        seen_with(organisation, sessions.token(user)) == seen_with(organisation, good["access_token"]) != []
    )
    eventually(lambda: time.time() > jwt.decode(expired, options={"verify_signature": False})["exp"])
    for token, reason in [
        (expired, "has expired"),
        (provider.token("payer", "https://other.example"), "another audience"),
        (good["id_token"], "another audience"),
        (foreign, "another issuer"),
        (promoted, "not valid"),
        (f"{header}.{promoted.split('.')[1]}.{signature}", "not valid"),
        (
            jwt.encode(claims, jwt.PyJWK({"kty": "oct", "k": key["n"]}), "HS256", {"kid": key["kid"]}),
            "not valid",
        ),
        ("not.a.token", "not valid"),
        (sessions.token(User("payer", ["payments"], int(time.time()) - 1)), "session has ended"),
        (Sessions("t" * 32, provider.issuer).token(user), "session is not valid"),
    ]:
        with pytest.raises(Unauthenticated, match=reason):
            seen_with(organisation, token)
        for method, path in [("GET", "/status"), ("GET", "/api/v1/status"), ("POST", "/mcp")]:
            response = http.request(method, path, headers={"authorization": f"Bearer {token}"})
            assert (response.status_code, reason in response.text) == (401, True)
            assert 'error="invalid_token"' in response.headers["www-authenticate"]


def test_a_challenge_leads_to_the_metadata_of_its_resource(organisation, http):
    for path, resource in [("/mcp", f"{organisation.url}/mcp"), ("/api/v1/status", organisation.url)]:
        found = re.fullmatch('Bearer resource_metadata="(.*)"', http.post(path).headers["www-authenticate"])
        metadata = http.get(found[1]).json()
        assert (metadata["resource"], metadata["authorization_servers"]) == (
            resource,
            [organisation.provider.issuer],
        )


def test_with_no_rule_a_user_sees_nothing_and_is_told_why(page, organisation):
    sign_on(page, "guest")
    expect(page.locator(".warning")).to_contain_text("None of your groups may read a repository")
    expect(page.locator("article")).to_have_count(0)
    assert seen_with(organisation, organisation.provider.token("guest", organisation.url)) == []
    for rule in ('staff = ["*/api"]', '"*" = ["*"]'):
        with ruling(organisation, rule):
            page.reload()
            expect(page.locator(".tabs span")).to_have_text("2 uses in 2 repositories")
    with ruling(organisation, "["):
        assert page.reload().status == 503


def test_globs_cover_repositories_that_are_added_later(organisation):
    token = organisation.provider.token("payer", organisation.url)
    assert seen_with(organisation, token) == ["payments/api"]
    organisation.add("payments/cards/ledger")
    try:
        both = ["payments/api", "payments/cards/ledger"]
        assert seen_with(organisation, token) == seen_with(organisation, "hook-0123456789abcd") == both
        synced = organisation.operator.with_token("hook-0123456789abcd").sync().repositories
        assert sorted(change.status.name for change in synced) == both
    finally:
        organisation.operator.remove("payments/cards/ledger")


def test_a_user_with_600_groups_fits_through_the_proxy_and_grpc(page, organisation):
    sign_on(page, "joiner")
    expect(page.locator("article .place b")).to_have_text(["search/api"])
    token = organisation.provider.token("joiner", organisation.url)
    assert len(token) > 30_000
    assert seen_with(organisation, token) == ["search/api"]


def test_a_session_too_long_for_one_cookie_passes_a_proxy_set_as_documented(organisation, http, authority):
    manual = (Path(__file__).parents[2] / "docs/portal.md").read_text("utf-8")
    settings = "".join(f"{each};" for each in re.findall(r"`(\w+_buffer\w+ [\w ]+)`", manual))
    with (
        ruling(organisation, "".join(f'{group} = ["planned"]\n' for group in MANY)),
        tls_proxy(authority, free_port(), organisation.locations, settings) as url,
    ):
        http.get(f"{url}/sign-on/callback", params=begin(organisation, http, "joiner"))
        assert len(http.cookies) > 2
        assert [each["name"] for each in http.get(f"{url}/api/v1/status").json()["repositories"]] == [
            "search/api"
        ]
        http.get(f"{url}/sign-on/callback", params=begin(organisation, http, "payer", url))
        assert list(http.cookies) == ["idiomary_token"]


def test_sessions_outlast_an_outage_of_the_provider(organisation, http):
    first, second = (begin(organisation, http, "payer") for _ in range(2))
    http.get("/sign-on/callback", params=first)
    with organisation.outage():
        assert "payments/api" in http.get("/status").text
        failed = http.get("/sign-on/callback", params=second)
        assert (failed.status_code, "The sign-on provider does not answer" in failed.text) == (503, True)


def test_signing_out_here_and_at_the_provider(page):
    sign_on(page, "payer")
    page.get_by_role("button", name="Sign out").click()
    assert page.request.get("/api/v1/status").status == 401
    page.get_by_role("link", name="sign out of your organisation's account").click()
    page.get_by_role("button", name="Leave").click()
    expect(page.locator("body")).to_have_text("You have left.")
    sign_on(page, "seeker")
    expect(page.locator("article .place b")).to_have_text(["search/api"])


def test_a_refusal_by_the_provider_is_explained_and_can_be_tried_again(page):
    sign_on(page, "")
    expect(page.get_by_role("alert")).to_have_text("The provider did not sign you in (access_denied).")
    page.get_by_role("link", name="Sign in with your organisation").click()
    page.get_by_label("User").fill("payer")
    page.keyboard.press("Enter")
    page.wait_for_url(SHARED)


def test_a_sign_on_ends_only_where_and_as_it_began(organisation, http):
    begun = partial(begin, organisation, http, "payer")

    def refusal(returned):
        response = http.get("/sign-on/callback", params=returned)
        assert (response.status_code, "idiomary_token" in http.cookies) == (401, False)
        return response.text

    elsewhere = begun()
    http.cookies.clear()
    assert "not begun in this browser" in refusal(elsewhere)
    assert "invalid_grant" in refusal(begun() | {"code": elsewhere["code"]})  # by PKCE
    assert "another sign-in" in refusal(begun(nonce="another"))
    tabs = [begun() for _ in range(9)]
    assert len(http.cookies) == 5
    for returned in tabs[-2:]:
        assert http.get("/sign-on/callback", params=returned).headers["location"] == "/other.example"
    assert http.get("/api/v1/status").status_code == 200
