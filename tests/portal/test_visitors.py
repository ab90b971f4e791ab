"""What a visitor meets when something is wrong, or the screen is small."""

import httpx2
import pytest
from idiomary_portal.messages import ForVisitors
from playwright.sync_api import expect
from servers import eventually
from web import PLAIN_HOST

import idiomary
from idiomary.errors import IdiomaryError
from tests.services.launching import Service

REVOCABLE = "a-token-to-be-revoked"
SEARCH = "/search?q=json.load"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def hospitable(searcher, remote):
    """A portal that shows `shop` to visitors without a token."""
    flags = {"server": searcher, "visitor_token": remote.tokens["shop"], "allow_host": PLAIN_HOST}
    with Service("portal", listen=None, http="127.0.0.1:0", **flags) as portal:
        portal.url = portal.logged("portal")["url"]
        yield portal


@pytest.fixture
def page(browser, hospitable):
    with browser.new_context(base_url=hospitable.url) as context:
        yield context.new_page()


@pytest.fixture
def revoke(tokens_file):
    before = tokens_file.read_text()
    tokens_file.write_text(f'{before}revocable = {{token = "{REVOCABLE}", role = "read"}}')
    yield lambda: tokens_file.write_text(before)
    tokens_file.write_text(before)


def enter(page, token):
    page.get_by_label("Access token").fill(token)
    page.keyboard.press("Enter")


def test_a_visitor_signs_in_and_is_told_when_the_token_is_revoked(page, revoke):
    page.goto(SEARCH)
    page.get_by_role("link", name="Sign in").click()
    enter(page, REVOCABLE)
    expect(page.locator(".tabs span")).to_have_text("5 uses in 2 repositories")
    revoke()
    page.reload()
    expect(page.get_by_role("alert")).to_have_text("You have been signed out: the token is unknown.")
    expect(page.get_by_label("Access token")).to_be_visible()
    page.get_by_role("link", name="Go on as a visitor").click()
    expect(page.locator(".tabs span")).to_have_text("4 uses in 1 repository")


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("t\u00f6ken", "only printable ASCII"),
        ("token\u200b\u2026", "only printable ASCII"),
        ("a\nb", "only printable ASCII"),
        ("x" * 70_000, "at most"),
    ],
    ids=["latin", "pasted", "lines", "long"],
)
def test_what_cannot_be_a_token_gets_a_message(client, token, words):
    response = client.post("/sign-in", data={"token": token})
    assert (response.status_code, words in response.text) == (401, True)


def test_visitors_are_told_of_no_command_and_no_path(engine, write, tmp_path):
    bare = idiomary.open(tmp_path / "bare")
    bare.index(write({"main.py": "len([])"}), embeddings=False)
    assert ForVisitors(bare).search("len", method="neural").notice.endswith("has no embeddings.")
    for ask, words in [
        (lambda: ForVisitors(engine).search("len", repositories=["gone"]), "^no repository is named 'gone'$"),
        (lambda: ForVisitors(bare).like("len([])"), "has no embeddings$"),
        (lambda: ForVisitors(idiomary.open(tmp_path / "none")).status(), r"^the index cannot be read [^/]*$"),
    ]:
        with pytest.raises(IdiomaryError, match=words):
            ask()


def test_on_a_phone_the_filters_and_the_whole_status_are_in_reach(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(SEARCH)
    expect(page.get_by_role("button", name="Filters")).to_be_in_viewport()
    page.get_by_role("button", name="Filters").click()
    expect(page.get_by_label("Only these paths")).to_be_in_viewport()
    page.locator("#repositories").get_by_role("link", name="shop").click()
    page.wait_for_url("**repo=shop*")
    page.goto("/status")
    cells = [cell.bounding_box() for cell in page.locator("td").all()]
    assert len(cells) >= 7
    assert all(box["width"] and box["x"] + box["width"] <= 360 for box in cells)


def test_copy_works_over_plain_http(page, hospitable):
    page.goto(hospitable.url.replace("127.0.0.1", PLAIN_HOST) + SEARCH)
    assert page.evaluate("navigator.clipboard") is None
    page.locator(".copy").first.click()
    expect(page.locator(".copy").first).to_have_text("Copied")
    code = page.locator("pre").first.text_content()
    page.get_by_role("link", name="Snippet").click()
    page.locator("textarea").press("Control+V")
    expect(page.locator("textarea")).to_have_value(code)


def test_when_the_browser_refuses_to_copy_the_code_is_left_selected(page):
    page.goto(SEARCH)
    page.evaluate("""() => {
        navigator.clipboard.writeText = () => Promise.reject(new DOMException("", "NotAllowedError"));
        document.execCommand = () => false;
    }""")
    page.locator(".copy").first.click()
    expect(page.locator(".copy").first).to_contain_text("The browser refused")
    assert "json.load(" in page.evaluate("getSelection().toString()")


def test_a_load_balancer_sees_the_drain_on_the_portals_own_port(searcher):
    def status(path):
        return httpx2.get(url + path, headers={"host": "10.0.0.1"}, timeout=60, trust_env=False).status_code

    with Service("portal", listen=None, http="127.0.0.1:0", server=searcher, drain_seconds=600) as portal:
        url = portal.logged("portal")["url"]
        eventually(lambda: status("/readyz") == 200)
        portal.process.terminate()
        eventually(lambda: status("/readyz") == 503)
        assert (status("/livez"), status("/")) == (200, 421)
        portal.kill()
