"""An organisation of 200 repositories on a real Gitea, followed by the all-in-one server."""

import urllib.request

import pytest

import idiomary
from idiomary.errors import InvalidRequest
from tests.hosts.gitea import gitea_server
from tests.servers import direct
from tests.services.launching import until

SECRET = "made-up-webhook-secret"
NAMES = [f"service{number:03}" for number in range(200)]


def test_an_organisation_is_discovered_and_followed(launch, tmp_path):
    with gitea_server() as gitea:
        (declared := tmp_path / "list.toml").write_text("")
        server = launch(
            index=tmp_path / "index", repositories=declared, webhook="127.0.0.1:0", log_level="debug",
            env=gitea.environment | {"IDIOMARY_WEBHOOK_SECRET": SECRET},
        )  # fmt: skip
        gitea.organisation("acme", {name: {"app.py": f"import json\njson.load({name})\n"} for name in NAMES})
        client = idiomary.connect(server.address)
        server.logged("operation finished")

        declared.write_text(f'[acme]\ngitea = "{gitea.url}/acme"\n')
        assert sorted(each.status.name for each in client.sync().repositories) == [f"acme/{n}" for n in NAMES]
        assert sorted(gitea.packs_sent()) == NAMES
        found = client.uses("json.load", repositories="acme/service19?")
        page = urllib.request.Request(
            found.uses[0].url.replace("/src/", "/raw/"), headers={"Authorization": f"token {gitea.token}"}
        )
        assert (found.total, direct.open(page).read()) == (10, b"import json\njson.load(service190)\n")

        assert [each.parsed for each in client.sync().repositories] == [0] * 200
        assert len(gitea.packs_sent()) == 200

        hook = {"url": server.logged("webhook")["url"], "content_type": "json", "secret": SECRET}
        gitea.api("POST", "/orgs/acme/hooks", type="gitea", active=True, events=["push"], config=hook)
        gitea.git(tmp_path, "clone", "-q", f"{gitea.url}/acme/service007.git", "work")
        (tmp_path / "work/app.py").write_text("import json\njson.dumps(pushed)\n")
        gitea.git(tmp_path / "work", "commit", "-qam", "Change")
        gitea.git(tmp_path / "work", "push", "-q")
        until(lambda: client.uses("json.load").total == 199)
        (use,) = client.uses("json.dumps").uses
        commit = gitea.git(tmp_path / "work", "rev-parse", "HEAD").strip()
        assert use.url == f"{gitea.url}/acme/service007/src/commit/{commit}/app.py#L2"

        gitea.api("POST", "/orgs/acme/repos", name="new", private=True, default_branch="main")
        gitea.git(tmp_path / "work", "push", "-q", f"{gitea.url}/acme/new.git", "main")
        until(lambda: client.uses("json.dumps").total == 2)
        assert gitea.packs_sent()[200:] == ["service007", "service007", "new"]  # The first is our own clone.

        gitea.api("DELETE", "/repos/acme/service000")
        gitea.api("PATCH", "/repos/acme/service001", archived=True)
        gitea.api("PATCH", "/repos/acme/service002", name="renamed")
        gitea.api("POST", "/repos/acme/service003/forks", organization="acme", name="fork")
        assert client.sync().removed == [f"acme/{name}" for name in NAMES[:3]]
        assert {each.name[5:] for each in client.status().repositories} == {"new", "renamed", *NAMES[3:]}
        with pytest.raises(InvalidRequest, match="exclude it"):
            client.remove("acme/new")

    stored = [file.read_bytes() for file in (tmp_path / "index").rglob("*") if file.is_file()]
    for content in (*stored, "".join(server.lines).encode()):
        assert gitea.token.encode() not in content and SECRET.encode() not in content
