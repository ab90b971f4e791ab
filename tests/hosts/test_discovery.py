"""Discovery in a local index, against stand-ins for GitHub and GitLab."""

import json
import threading
import time
from email.utils import formatdate

import pytest

import idiomary
from idiomary.cli import main
from idiomary.engine.indexing import fetching
from idiomary.engine.indexing.specs import SourceSpec
from idiomary.engine.interface import IndexingIncomplete
from idiomary.errors import InvalidRequest
from idiomary.sources import remotes
from idiomary.sources.hosts import Organisation, api
from tests.hosts.stand_ins import TOKEN, GitHub, GitLab

CODE = {"a.py": "len(a)"}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(api, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(api, "_limited_until", {})
    monkeypatch.setattr(remotes, "_PAUSES", (0, 0, 0))


@pytest.fixture
def engine(tmp_path):
    return idiomary.open(tmp_path / "index")


@pytest.fixture
def sync(engine):
    def sync(host, path="acme", **choices):
        return engine.index(Organisation(host.kind, f"{host.url}/{path}", **choices), embeddings=False)

    return sync


def names(engine):
    return [each.name for each in engine.status().repositories]


def fill(host, letters):
    for letter in letters:
        host.push(f"acme/{letter}", CODE)
    return [f"acme/{letter}" for letter in letters]


def test_the_command_discovers_and_names_by_full_path(host, engine, tmp_path, capsys):
    for path in ("payments/api", "search/api", "search/old-api"):
        host.push(
            path, {"__init__.py": "", "a.py": "def run(): len(a)", "b.py": "from api.a import run\nrun()"}
        )
    host.push("search/fork", CODE, fork=True)
    host.push("search/attic", CODE, archived=True)
    host.push("search/docs", {"README.md": "Words"})
    host.push("search/empty", None)
    host.push("search/tracker", CODE, disabled=True)
    where, flag = ["--index", str(tmp_path / "index")], f"--{host.kind}"
    organisations = [flag, f"{host.url}/payments", flag, f"{host.url}/Search/", "--exclude", "old-*"]
    assert main(["index", *organisations, "--no-embeddings", "--json", *where]) == 0
    changes = json.loads(capsys.readouterr().out)["repositories"]
    assert [(each["status"]["name"], each["source"]) for each in changes] == [
        ("payments/api", 0),
        ("search/api", 1),
        ("search/docs", 1),
    ]
    (use,) = engine.uses("api.a.run", repositories="search/*").uses
    route, commit = {"github": "blob", "gitlab": "-/blob"}[host.kind], changes[1]["status"]["commit"]
    assert use.url == f"{host.url}/search/api/{route}/{commit}/b.py#L2"
    assert engine.source("search", "api/b.py") == engine.source("search/api", "b.py")  # split as it was cited
    assert main(["remove", f"{host.url}/search", *where]) == 0
    assert names(engine) == ["payments/api"]


def test_choices_take_repositories_in_and_out(host, engine, sync):
    fill(host, "ab")
    host.push("acme/fork", CODE, fork=True)
    host.push("acme/attic", CODE, archived=True)
    sync(host, forks=True, archived=True, include=["acme/a*", "f*"])
    assert names(engine) == ["acme/a", "acme/attic", "acme/fork"]
    assert sync(host, exclude="a").removed == ["acme/a", "acme/attic", "acme/fork"]
    assert (names(engine), engine.uses("len").total) == (["acme/b"], 1)


def test_subgroups_of_a_gitlab_under_a_folder(start, engine):
    host = start(GitLab, base="/code")
    host.push("acme/web/api", CODE)
    host.push("acme/tool", CODE)
    group, subgroup = f"{host.url}/groups/acme", f"{host.url}/groups/acme/web"
    engine.index(Organisation("gitlab", group), embeddings=False)
    both = [Organisation("gitlab", group, exclude="web/*"), Organisation("gitlab", subgroup)]
    assert engine.index(both).removed == []
    assert (names(engine), len(host.fetched)) == (["acme/tool", "acme/web/api"], 2)
    engine.remove(subgroup)
    assert names(engine) == ["acme/tool"]


def test_equal_paths_on_two_hosts_need_a_prefix(github, start, engine, sync):
    other = start(GitLab)
    fill(github, "a")
    other.push("acme/a", CODE, private=False)
    sync(github)
    with pytest.raises(IndexingIncomplete, match="prefix"):
        sync(other)
    sync(other, prefix="lab/")
    assert names(engine) == ["acme/a", "lab/acme/a"]
    assert {given for _, given in other.requests} == {""}


def test_only_what_has_moved_or_would_be_read_differently_is_fetched(github, engine, sync, monkeypatch):
    fill(github, "ab")
    github.push("acme/docs", {"README.md": "Words"})
    sync(github)
    github.fetched.clear()
    github.push("acme/a", {"other.py": "abs(a)"}, branch="draft")
    assert [change.parsed for change in sync(github).repositories] == [0, 0, 0]
    assert github.fetched == []

    github.push("acme/b", {"README.md": "The code has left"})
    sync(github)
    assert (github.fetched, engine.uses("len").total) == (["acme/b"], 1)

    github.fetched.clear()
    monkeypatch.setattr(fetching, "LANGUAGES", fetching.LANGUAGES | {"new": fetching.LANGUAGES["python"]})
    sync(github)
    assert sorted(github.fetched) == names(engine)


def test_an_unmoved_commit_costs_one_request_or_else_git_is_asked(github, sync):
    fill(github, "ab")
    sync(github)
    github.requests.clear()
    sync(github)
    assert len(github.requests) == 1 + 2
    github.intercept = lambda address: "/a.git/git-upload-pack" in address and refusals and refusals.pop()
    refusals = [(403, {}, "")]
    sync(github)
    assert (refusals, len(github.fetched)) == ([], 2)


def test_a_repository_at_a_ref_of_its_own_stays_there_and_is_skipped_too(github, engine, sync):
    fill(github, "ab")
    github.push("acme/a", {"a.py": "abs(a)"}, branch="stable")
    pinned = SourceSpec(f"{github.url}/acme/a.git", "acme/a", "stable")
    engine.index(pinned, embeddings=False)
    sync(github)
    engine.index(pinned)
    assert (github.fetched, engine.uses("abs").total) == (["acme/a", "acme/b"], 1)


def test_several_are_fetched_at_once(github, engine, sync):
    expected, together = fill(github, "abcd"), threading.Barrier(4, timeout=60)
    github.intercept = lambda address: "/info/refs" in address and together.wait() < 0
    sync(github)
    assert names(engine) == expected


FAULTS = {
    "server error": (500, {}, ""),
    "no such organisation": (404, {}, ""),
    "sign-in page": (200, {}, "<html>Sign in</html>"),
    "other JSON": (200, {}, {"message": "moved"}),
    "cut short": (200, {"Content-Length": 1000}, "[]"),
    "long rate limit": (429, {"Retry-After": 3600}, ""),
}


def test_a_failed_listing_removes_nothing(github, engine, sync):
    expected = fill(github, "abcd")
    sync(github)
    del github.repositories["acme/a"]
    for fault in FAULTS.values():
        github.intercept = lambda address, fault=fault: "page=2" in address and fault
        with pytest.raises(IndexingIncomplete, match="cannot list all") as caught:
            sync(github)
        assert len(caught.value.response.repositories) == 2
        assert names(engine) == expected
    github.requests.clear()
    with pytest.raises(IndexingIncomplete, match="rate limit is used up for another 60 minutes"):
        sync(github)
    assert github.requests == []


def test_a_repository_goes_only_when_the_host_says_that_it_is_gone(host, engine, sync):
    fill(host, "abcd")
    sync(host)

    def delete_between_pages(address):  # so that `c` moves to the page that was already read
        if "page=2" in address:
            host.repositories.pop("acme/a", None)

    host.intercept = delete_between_pages
    with pytest.raises(IndexingIncomplete, match="cannot fetch") as caught:
        sync(host)
    assert caught.value.response.removed == []
    assert sync(host).removed == ["acme/a"]
    assert names(engine) == ["acme/b", "acme/c", "acme/d"]


def test_lost_access_is_not_taken_for_deletion(github, engine, sync, monkeypatch):
    expected = fill(github, "abcdefg")
    github.push("acme/g", None, private=False)
    sync(github)
    with monkeypatch.context() as patch:
        patch.delenv("IDIOMARY_HOST_TOKENS")
        with pytest.raises(IndexingIncomplete, match="listed with a token before"):
            sync(github)
    github.repositories = {"acme/g": github.repositories["acme/g"]}
    with pytest.raises(IndexingIncomplete, match="6 of its 7 repositories have vanished"):
        sync(github)
    assert names(engine) == expected
    assert sync(github, include="g").removed == expected[:-1]
    github.repositories.clear()
    with pytest.raises(IndexingIncomplete, match="shows no repository"):
        sync(github)


@pytest.mark.parametrize(
    ("status", "headers", "body", "seconds"),
    [
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": "{epoch}"}, "", 100),
        (429, {"RateLimit-Remaining": 0, "RateLimit-Reset": "{epoch}"}, "Retry later", 100),
        (429, {"Retry-After": "{date}"}, "", 100),
        (403, {"retry-after": 7}, "", 7),
        (403, {}, {"message": "You have exceeded a secondary rate limit."}, 60),
    ],
)
def test_rate_limits_are_waited_for(status, headers, body, seconds, github, engine, sync, monkeypatch):
    expected, waits, end = fill(github, "a"), [], int(time.time()) + 100
    times = {"epoch": end, "date": formatdate(end, usegmt=True)}
    refusals = [(status, {name: str(value).format(**times) for name, value in headers.items()}, body)]
    github.intercept = lambda address: refusals and refusals.pop()
    monkeypatch.setattr(api, "pause", lambda seconds, _: waits.append(seconds))
    sync(github)
    assert (names(engine), max(waits)) == (expected, pytest.approx(seconds, rel=0.3))


def test_a_throttled_fetch_is_tried_again(github, engine, sync):
    expected, refusals = fill(github, "a"), [(429, {}, "")]
    github.intercept = lambda address: ".git/" in address and refusals and refusals.pop()
    sync(github)
    assert names(engine) == expected


def test_the_token_goes_to_no_other_host(host, start, engine, sync, tmp_path, git_config):
    elsewhere = start(GitHub)
    git_config.write_text(f'[http "{host.url}"]\nfollowRedirects = true\n')
    host.advertised = elsewhere.origin  # in paging links, clone URLs and web pages
    expected = fill(host, "abc")
    sync(host)
    assert names(engine) == expected
    assert engine.uses("len").uses[0].url.startswith(f"{elsewhere.origin}/acme/a/")
    for part in ("/api/", ".git/"):
        host.intercept = lambda at, part=part: part in at and (307, {"Location": elsewhere.origin + at}, "")
        with pytest.raises(IndexingIncomplete, match="307"):
            sync(host)
    assert elsewhere.requests == []
    stored = [file for file in (tmp_path / "index").rglob("*") if file.is_file()]
    assert stored and not any(TOKEN.encode() in file.read_bytes() for file in stored)


def test_no_message_shows_the_token(github, sync, monkeypatch):
    fill(github, "a")
    github.intercept = lambda address: ".git/" in address and (403, {"Content-Type": "text/plain"}, TOKEN)
    for variable, message in (
        (f"{github.origin}={TOKEN}", r"remote: \*\*\*"),
        (f"{github.origin}={TOKEN}-old", "401 Unauthorized"),
        (TOKEN, "must have the form"),
        (f"{github.origin.removeprefix('http://')}={TOKEN}", "shows no repository"),  # It is for https.
    ):
        monkeypatch.setenv("IDIOMARY_HOST_TOKENS", variable)
        with pytest.raises(IndexingIncomplete, match=message) as caught:
            sync(github)
        assert TOKEN not in str(caught.value)


def test_a_listed_path_cannot_leave_the_organisation(github, engine, sync):
    expected = fill(github, "a")
    for path in ("acme/../other/b", "acme/b?c", "acme/b c"):
        github.repositories[path] = github.repositories["acme/a"]
    sync(github)
    assert names(engine) == expected


@pytest.mark.parametrize(
    ("kind", "url", "root", "path"),
    [
        ("github", "https://GitHub.com/acme/", "https://api.github.com", "acme"),
        ("github", "https://github.com/orgs/acme/repositories", "https://api.github.com", "acme"),
        ("github", "https://corp.ghe.com/acme", "https://api.corp.ghe.com", "acme"),
        ("github", "https://git.example/acme", "https://git.example/api/v3", "acme"),
        ("gitlab", "https://git.example/acme/web", "https://git.example/api/v4", "acme/web"),
        ("gitea", "https://git.example/code/acme", "https://git.example/code/api/v1", "acme"),
    ],
)
def test_where_the_api_is(kind, url, root, path):
    """Only addresses are worked out here. Nothing is sent."""
    organisation = Organisation(kind, url)
    assert (organisation.dialect.api(organisation.site), organisation.path) == (root, path)


@pytest.mark.parametrize(
    "url", ["acme", "http://127.0.0.1", "git@127.0.0.1:acme", "http://a:b@127.0.0.1/acme"]
)
def test_an_organisation_needs_a_plain_web_address(url):
    with pytest.raises(InvalidRequest):
        Organisation("github", url)
