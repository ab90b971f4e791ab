"""The pages in Chromium. A script error, a dialog, a policy violation or an outside request fails a test."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from servers import eventually

SCRIPT = "<script>alert(1)</script>"
BANNER = f"{SCRIPT}/banner.py"
SNIPPET = "with open(name) as f:\n    data = json.load(f)"
VIEWS = [
    "/",
    "/search?q=json.load",
    "/search?q=render+the+banner",
    "/search?q=write+a+courier",
    "/uses?q=html.unescape",
    "/growth?q=json.load",
    "/show?q=Cart",
    "/like?" + urlencode({"code": SNIPPET}),
    "/idioms",
    "/source?" + urlencode({"repository": "shop", "path": BANNER}),
    "/status",
]

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser, remote):
    """Signed in, at a portal whose answers cross gRPC."""
    context = browser.new_context(base_url=remote.url, permissions=["clipboard-read", "clipboard-write"])
    context.add_cookies([{"name": "idiomary_token", "value": remote.tokens["all"], "url": remote.url}])
    page, surprises = context.new_page(), []
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("dialog", lambda dialog: (surprises.append(dialog), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and surprises.append(line.text))
    page.on("request", lambda request: request.url.startswith(remote.url) or surprises.append(request.url))
    yield page
    context.close()
    assert not surprises


def test_from_typing_to_the_source_by_keyboard_alone(page):
    page.goto("/")
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("json.lo")
    expect(page.get_by_role("option").locator("code")).to_have_text(["json.load", "json.loads"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?q=json.load")
    card = page.locator("article").first
    page.keyboard.press("j")
    expect(card).to_be_focused()
    page.keyboard.press("c")
    copied = eventually(lambda: page.evaluate("navigator.clipboard.readText()"), 30)
    assert copied.startswith("import json\n")
    assert "json.load(" in copied
    page.keyboard.press("o")
    page.wait_for_url("**/source?*")
    expect(page.locator("#here")).to_contain_text("json.load(")
    page.keyboard.press("/")
    expect(page.get_by_role("combobox")).to_be_focused()


def test_a_second_name_is_completed_and_can_be_clicked(page):
    page.goto("/search?q=json.load")
    page.get_by_role("combobox").fill("json.load json.lo")
    page.get_by_role("option", name="json.loads").click()
    expect(page.locator("h1 code")).to_have_text(["json.load", "json.loads"])


def test_a_card_marks_the_pattern_and_leads_to_its_places(page, engine):
    idiom = next(each for each in engine.search("json.load").idioms if each.support == 3)
    page.goto("/search?q=json.load")
    card = page.locator("article", has_text="3 of 5 places").first
    expect(card.locator(".share")).to_have_text("60%")
    assert card.locator("pre").text_content() == f"import json\n{idiom.code}"
    assert card.locator("mark").all_text_contents() == [idiom.code[s.start : s.end] for s in idiom.shared]
    card.get_by_role("link", name="3 of 5 places").click()
    expect(page.locator(".uses h2")).to_have_text(
        [f"shop shop/{name}.py" for name in ("orders", "prices", "stock")]
    )
    expect(page.locator(".note")).to_contain_text("3 places have the marked part, in 3 uses.")
    for repository, support in [
        ("vault", "0 of 1 place"),
        ("shop", "3 of 5 places"),
        ("vault", "3 of 4 places"),
    ]:
        page.locator("#repositories").get_by_role("link", name=repository).click()
        expect(page.locator("article").first).to_contain_text(support)
        assert page.locator("pre").text_content() == f"import json\n{idiom.code}"
    page.locator(".uses a").first.click()
    link = re.compile(r"https://github\.com/acme/shop/blob/[0-9a-f]{40}/shop/orders\.py#L6$")
    expect(page.get_by_role("link", name="Open at this commit")).to_have_attribute("href", link)


def test_the_profile_refines_the_query(page):
    page.goto("/search?q=json.load")
    expect(page.locator(".keywords .row", has_text="parse_float=")).to_contain_text("20%")
    page.locator("#companions").get_by_role("link", name="open").click()
    expect(page.locator("h1 code")).to_have_text(["json.load", "open"])
    page.locator("#repositories").get_by_role("link", name="vault").click()
    page.wait_for_url("**repo=vault*")
    expect(page.locator("article .place b")).to_have_text(["vault"])
    page.get_by_role("link", name="Remove open").click()
    expect(page.locator(".tabs span")).to_have_text("1 use in 1 repository")
    page.get_by_role("link", name="Stop filtering by vault").click()
    expect(page.locator(".tabs span")).to_have_text("5 uses in 2 repositories")


def test_a_question_leads_to_an_api(page):
    page.goto("/")
    page.get_by_role("combobox").fill("load the prices")
    page.keyboard.press("Enter")
    card = page.locator("article", has_text="Load the prices from a JSON file.")
    card.get_by_role("link", name="Definition").click()
    expect(page.locator(".signature")).to_have_text("load_prices(path)")
    page.locator(".definition .place").click()
    expect(page.locator("#here")).to_contain_text("def load_prices(path):")


def test_a_definition_leads_to_a_members_uses_and_the_line_of_its_name(page):
    page.goto("/search?q=Cart")
    page.get_by_role("link", name="Definition").click()
    expect(page.locator(".documentation")).to_have_text("What a customer is about to buy.")
    page.get_by_role("link", name="total(tax=0.0) -> float").click()
    page.get_by_role("link", name="All uses").click()
    page.get_by_role("link", name="List them too").click()
    expect(page.locator(".uses code + span")).to_have_text(["call in bill", "possible call in bill"])
    page.locator(".uses a").first.click()
    expect(page.locator("#here")).to_contain_text(".total()) + other")


def test_an_api_that_the_filters_hide_says_so(page):
    page.goto("/uses?q=json.load")
    page.get_by_label("Only these paths").fill("vault/")
    page.keyboard.press("Enter")
    expect(page.locator(".uses h2")).to_have_text(["vault vault/keys.py"])
    page.locator("#kinds").get_by_role("link", name="subclass").click()
    expect(page.locator(".empty h2")).to_have_text("The filters hide every use of json.load")
    page.get_by_role("link", name="Show its 5 uses").click()
    expect(page.locator(".uses a")).to_have_count(5)


def test_uses_are_paged_both_ways(page):
    page.goto("/uses?q=math.floor")
    for button, shown in [("Next", "Uses 201 to 250 of 250"), ("Previous", "Uses 1 to 200 of 250")]:
        page.get_by_role("link", name=button).first.click()
        expect(page.locator(".pages span").first).to_have_text(shown)
        expect(page.get_by_role("link", name=button)).to_have_count(0)


def test_a_snippet_gets_an_address(page, engine):
    page.goto("/like")
    page.get_by_label("Code", exact=True).fill(SNIPPET)
    page.keyboard.press("Control+Enter")
    page.wait_for_url("**/like?code=*")
    expect(page.get_by_label("Code", exact=True)).to_have_value(SNIPPET)
    answer = engine.like(SNIPPET)
    assert answer.places
    expect(page.locator("pre")).to_contain_text([each.code for each in answer.additions + answer.places])


def test_a_snippet_too_long_for_an_address_outlasts_a_change_of_filters(page):
    code = SNIPPET + "\n# a comment, with <marks>" * 400
    page.goto("/like")
    page.get_by_label("Code", exact=True).fill(code)
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="shop").click()
    page.wait_for_url("**/like?repo=shop")
    page.get_by_label("Only these paths").fill("prices.py")
    page.keyboard.press("Enter")
    expect(page.locator("header .place")).to_have_text([re.compile(r"shop.*prices\.py")])
    page.get_by_label(re.compile("Stop filtering by .*prices")).click()
    page.wait_for_url("**/like?repo=shop")
    expect(page.get_by_label("Code", exact=True)).to_have_value(code)


def test_status_leads_to_top_idioms_and_their_growth(page):
    page.goto("/status")
    expect(page.get_by_role("row", name="shop")).to_contain_text(re.compile("just now|minutes? ago"))
    expect(page.locator(".files li")).to_contain_text(["<script>.ipynbSkipped: is not a notebook"])
    page.get_by_role("link", name="shop").click()
    expect(page.locator("h1")).to_have_text("Top idioms of shop")
    page.get_by_role("link", name="json.load", exact=True).click()
    page.get_by_role("link", name="Growth").click()
    expect(page.locator(".plot .reusability circle").first).to_have_text("4")


def test_a_notebook_opens_at_its_cell(page):
    page.goto("/search?q=csv.reader")
    page.get_by_role("link", name="sales.ipynb:cell 3:2").click()
    expect(page.locator(".source h2")).to_have_text(["Cell 2", "Cell 3"])
    expect(page.locator("#here")).to_have_text("rows = csv.reader(open(name))")


def test_empty_answers_offer_a_way_on(page):
    page.goto("/search?q=json.laod+csv.reader")
    page.get_by_role("link", name="json.load 5").click()
    expect(page.locator(".empty h2")).to_have_text("No function or class uses all of these together")
    page.get_by_role("link", name="csv.reader 1").click()
    expect(page.locator("article")).to_have_count(1)


@pytest.mark.parametrize(
    ("path", "parameters", "holders"),
    [
        ("/search", {"q": "html.unescape"}, ["pre", ".place"]),
        ("/search", {"q": f'render the banner ">{SCRIPT}'}, ["h1", ".about p", ".about code"]),
        ("/uses", {"q": "open", "idiom": SCRIPT}, ["[role=alert]"]),
        ("/search", {"q": "len", "repo": SCRIPT}, [".filter", "[role=alert]"]),
        ("/uses", {"q": "html.unescape"}, [".uses h2", ".uses code"]),
        ("/uses", {"q": "html.unescape", "glob": SCRIPT}, [".filter"]),
        ("/show", {"q": "render_banner"}, [".place", ".signature", ".documentation", ".listing"]),
        ("/source", {"repository": "shop", "path": BANNER}, ["h1", "pre"]),
        ("/like", {"code": f"html.unescape('</textarea>{SCRIPT}')"}, ["textarea"]),
    ],
)
def test_markup_in_code_docstrings_paths_and_queries_stays_text(page, path, parameters, holders):
    page.goto(f"{path}?{urlencode(parameters)}")
    for holder in holders:
        assert SCRIPT in page.locator(holder).first.text_content()
    assert page.locator("script").count() == 1
    assert "\u202e" not in page.content()


def test_the_policy_stops_a_script_that_got_in(browser, remote):
    with browser.new_context() as context:
        page = context.new_page()

        def inject(route):
            response = route.fetch()
            route.fulfill(response=response, body=response.text() + "<script>document.title = 'ran'</script>")

        page.route(f"{remote.url}/", inject)
        page.goto(remote.url)
        assert (page.locator("script").count(), page.title()) == (2, "Sign in · Idiomary")


def test_every_view_fits_a_phone_and_follows_the_colour_scheme(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for view in VIEWS:
        assert page.goto(view).status == 200
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 245)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 22)")


def test_signing_in_returns_to_the_shared_address(page, remote):
    page.context.clear_cookies()
    page.goto("/search?q=json.load")
    page.get_by_label("Access token").fill("a wrong token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That token is refused: the token is unknown.")
    page.get_by_label("Access token").fill(remote.tokens["shop"])
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/search?q=json.load")
    expect(page.locator(".tabs span")).to_have_text("4 uses in 1 repository")
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Access token")).to_be_visible()


def test_back_shows_no_code_after_signing_out(browser, chromium, remote):
    """With the back/forward cache, which Playwright turns off by default."""
    with browser.browser_type.launch(
        executable_path=chromium,
        args=["--disable-background-networking"],
        ignore_default_args=["--disable-back-forward-cache"],
    ) as caching:
        page = caching.new_page(base_url=remote.url)
        page.goto("/")
        page.get_by_label("Access token").fill(remote.tokens["all"])
        page.get_by_role("button", name="Sign in").click()
        views = ["/api/v1/source?repository=shop&path=shop/api.py", "/search?q=json.load"]
        views += ["/source?repository=shop&path=shop/api.py"]
        for view in views:
            page.goto(view)
            expect(page.locator("body")).to_contain_text("json.load(")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Access token")).to_be_visible()
        for view in reversed(views):
            page.evaluate("history.back()")
            expect(page).to_have_url(view)
            expect(page.locator("body")).to_contain_text(re.compile("Access token|UNAUTHENTICATED"))
            assert "stream" not in page.content()


def test_a_page_that_a_browser_keeps_in_memory_is_emptied_and_asked_for_again(page):
    page.goto("/source?repository=shop&path=shop/api.py")
    page.context.clear_cookies()
    page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
    expect(page.locator("body")).to_be_empty()
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.get_by_label("Access token")).to_be_visible()
