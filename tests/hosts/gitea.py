"""A real Gitea on loopback, with nothing switched on that would reach out."""

import json
import os
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.hosts.repositories import commit_to
from tests.servers import _unprivileged, direct, free_port, http, program, running, scratch

SETTINGS = """
WORK_PATH = {folder}
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[git.config]
uploadpack.packObjectsHook = {folder}/log-pack
[log]
LEVEL = warn
"""


class Gitea:
    def __init__(self, folder, url, token):
        self.folder, self.url, self.token = folder, url, token
        self.environment = {"IDIOMARY_HOST_TOKENS": f"{url}={token}", "no_proxy": "127.0.0.1"}

    def api(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"{self.url}/api/v1{path}", json.dumps(body).encode(), headers, method=method
        )
        with direct.open(request, timeout=120) as response:
            return json.loads(response.read() or "null")

    def organisation(self, name, repositories):
        """Make one, with private repositories given as {name: {path: text}}.

        Gitea adopts them from its disk, which is much quicker than a push to each.
        """
        self.api("POST", "/orgs", username=name, visibility="private")
        for repository, files in repositories.items():
            commit_to(self.folder / f"repositories/{name}/{repository}.git", files)
        _unprivileged(self.folder / "repositories")
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: self.api("POST", f"/admin/unadopted/{name}/{each}"), repositories))

    def packs_sent(self):
        """The name of the repository of each fetch so far, as Gitea's own git has recorded it."""
        return [Path(line).stem for line in (self.folder / "packs").read_text().splitlines()]

    def git(self, folder, *arguments):
        settings = [
            f"http.extraHeader=Authorization: token {self.token}",
            "user.name=A",
            "user.email=a@b.test",
        ]
        command = ["git", *(word for each in settings for word in ("-c", each)), *map(str, arguments)]
        return subprocess.check_output(command, cwd=folder, text=True, env=os.environ | self.environment)


@contextmanager
def gitea_server():
    executable, port = program("gitea"), free_port()
    with scratch() as folder:
        (folder / "app.ini").write_text(SETTINGS.format(folder=folder, port=port))
        (folder / "packs").touch()
        (folder / "log-pack").write_text(f'#!/bin/sh\npwd >> {folder}/packs\nexec "$@"\n')
        (folder / "log-pack").chmod(0o755)
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": "git"}
        options = {"cwd": folder, "env": environment, **_unprivileged(folder)}
        command, url = [executable, "--config", folder / "app.ini"], f"http://127.0.0.1:{port}"
        with running([*command, "web"], lambda: http(f"{url}/api/healthz"), **options):
            user = "--username=owner", "--email=owner@example.test", "--random-password", "--admin"
            token = "--must-change-password=false", "--access-token", "--access-token-scopes=all"
            said = subprocess.check_output([*command, "admin", "user", "create", *user, *token], **options)
            line = next(line for line in said.decode().splitlines() if "Access token" in line)
            yield Gitea(folder, url, line.split()[-1])
