"""One index that holds four languages, through each interface."""

import asyncio
import inspect
import re
from html import unescape

import httpx2
import pytest
from idiomary_portal.tools import mcp_server
from mcp import Client
from servers import free_port

import idiomary
from idiomary.cli import main
from idiomary.errors import InvalidRequest
from tests.services.launching import Service

REPOSITORIES = {
    "reports": {
        "reports/paths.py": '''
            from os import path

            def locate_report(folder):
                """Find the monthly report."""
                return path.join(folder, "report"), path.join(folder, "draft"), max(1, 2)
            ''',
    },
    "ledger": {
        "src/main/java/com/acme/Ledger.java": """
            package com.acme;

            import java.nio.file.Files;
            import java.nio.file.Path;
            import java.util.List;

            public class Ledger {
                /** Reads the entries of the ledger. */
                public List<String> entries(Path file) throws Exception {
                    List<String> lines = Files.readAllLines(file);
                    return lines;
                }
            }
            """,
    },
    "web": {
        "package.json": '{"name": "@acme/web-kit", "main": "src/index.ts"}',
        "src/index.ts": """
            import path from "node:path";

            /** Finds the stylesheet of a theme. */
            export function stylesheet(theme: string): string {
              return path.join(theme, "main.css");
            }

            stylesheet("dark");
            """,
        "tools/build.py": "print(max(3, 4))",
    },
    "probe": {
        "go.mod": "module example.com/probe",
        "probe.go": """
            package probe

            import "net/http"

            // Ping checks that a server answers.
            func Ping(url string) (int, error) {
                resp, err := http.Get(url)
                if err != nil {
                    return 0, err
                }
                defer resp.Body.Close()
                return max(resp.StatusCode, 200), nil
            }
            """,
    },
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    root = tmp_path_factory.mktemp("mixed")
    for repository, files in REPOSITORIES.items():
        for path, text in files.items():
            (root / repository / path).parent.mkdir(parents=True, exist_ok=True)
            (root / repository / path).write_text(inspect.cleandoc("\n" + text) + "\n")
    idiomary.open(root / "index").index([root / name for name in REPOSITORIES])
    return root / "index"


@pytest.fixture(scope="module")
def engine(index):
    return idiomary.open(index)


@pytest.mark.parametrize(
    ("query", "language", "api"),
    [
        ("os.path.join", "python", "os.path.join"),
        ("Files.readAllLines", "java", "java.nio.file.Files.readAllLines"),
        ("http.Get", "go", "net/http.Get"),
        ("net/http.Get", "go", "net/http.Get"),
        ("@acme/web-kit.stylesheet", "typescript", "@acme/web-kit.stylesheet"),
    ],
)
def test_a_name_of_one_language_needs_no_option(engine, query, language, api):
    answer = engine.search(query)
    assert (answer.language, answer.other_languages, answer.apis[0].api) == (language, [], api)
    assert answer.idioms[0].sources[0].language == language


def test_a_name_of_several_languages_is_answered_in_one_and_never_merged(engine):
    answer = engine.uses("max")
    assert (answer.language, answer.other_languages, answer.total) == ("python", ["go"], 2)
    chosen = engine.uses("max", language="golang")
    assert (chosen.language, chosen.other_languages, chosen.total) == ("go", [], 1)


def test_a_full_name_goes_before_a_short_one(engine):
    answer = engine.uses("path.join")
    assert (answer.language, answer.other_languages, answer.total) == ("typescript", ["python"], 1)


@pytest.mark.parametrize("limit", [{"repositories": ["probe"]}, {"visible": ["probe"]}, {"paths": ["*.go"]}])
def test_only_languages_that_pass_the_filters_are_chosen_or_named(engine, limit):
    answer = engine.uses("max", **limit)
    assert (answer.language, answer.other_languages) == ("go", [])


def test_a_mistyped_name_gets_its_own_language_s_suggestions(engine):
    (api,) = engine.search("Files.readAllLine").apis
    assert api.suggestions[0].name == "java.nio.file.Files.readAllLines"


def test_an_unknown_language_is_refused(engine):
    with pytest.raises(InvalidRequest, match="choose from python, java, typescript, go"):
        engine.search("max", language="cobol")


def test_what_is_defined_but_unused_is_shown(engine):
    answer = engine.show("Ledger.entries")
    assert (answer.language, answer.definitions[0].api) == ("java", "com.acme.Ledger.entries")


@pytest.mark.parametrize(
    ("question", "api"),
    [
        ("find the monthly report", "reports.paths.locate_report"),
        ("read the entries of a ledger", "com.acme.Ledger.entries"),
        ("find a theme's stylesheet", "@acme/web-kit.stylesheet"),
        ("check that a server answers", "example.com/probe.Ping"),
    ],
)
def test_a_question_is_answered_in_the_language_that_has_the_answer(engine, question, api):
    assert engine.ask(question).matches[0].api == api


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("full = os.path.join(a, b)", "python"),
        ("List<String> rows = Files.readAllLines(p);", "java"),
        ("const full = path.join(a, 'b');", "typescript"),
        ("r, err := http.Get(u)", "go"),
    ],
)
def test_a_snippet_is_read_in_its_own_language(engine, code, language):
    answer = engine.like(code)
    assert (answer.language, answer.places[0].place.language) == (language, language)


def test_a_snippet_that_two_languages_accept_goes_to_the_one_whose_library_it_calls(indexed):
    python = "import json\njson.loads(a.load()), a.parse()"
    engine = indexed({"a.py": python, "a.js": "a.load(); a.parse(); b(); c(); d();"})
    assert engine.like("data = json.load(f)").language == "python"
    engine = indexed({"a.py": python, "a.js": "a.parse();"})
    assert engine.like("data = JSON.parse(text)").language == "typescript"


def test_a_library_decides_a_question_s_language(engine):
    assert engine.ask("find", libraries=["@acme/web-kit"]).language == "typescript"


def test_status_completion_and_source_cover_every_language(engine):
    files = {each.name: each.files for each in engine.status().repositories}
    assert files == {"ledger": 1, "probe": 1, "reports": 1, "web": 2}
    assert {"os.path.join", "path.join"} <= {each.name for each in engine.complete("joi").apis}
    assert engine.source("web", "src/index.ts").language == "typescript"


def test_the_command_says_which_language_it_chose_and_comments_in_it(index, capsys):
    assert main(["search", "path.join", "--index", str(index)]) == 0
    shown = capsys.readouterr()
    assert "Answered in TypeScript. For another language, add --language python." in shown.err
    assert shown.out.startswith("// path.join: 1 use")


def test_an_assistant_is_told_the_language(engine):
    async def call():
        async with Client(mcp_server(lambda _: engine)) as client:
            return (await client.call_tool("get_examples", {"apis": ["path.join"]})).content[0].text

    text = asyncio.run(call())
    assert "add language=python" in text
    assert "```typescript\n// web/src/index.ts:5" in text


def test_a_server_and_its_pages_keep_to_the_chosen_language(index, engine):
    address = f"127.0.0.1:{free_port()}"
    with Service(index=index, http=address) as server, httpx2.Client(base_url=f"http://{address}") as web:
        assert idiomary.connect(server.address).search("max") == engine.search("max")
        page = web.get("/search", params={"q": "max"}).text
        (other,) = re.findall(r'href="([^"]*)" *>Go</a>', page)
        page = web.get(unescape(other)).text
        assert "probe.go" in page
        assert 'href="/uses?lang=go&amp;q=max"' in page
        assert 'name="lang"' not in page.partition("</form>")[0]  # the search box forgets it
        source = web.get("/source", params={"repository": "probe", "path": "probe.go"}).text
        assert '<span class="k">defer</span>' in source
