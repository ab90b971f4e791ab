"""Each service, started with the arguments and the environment that its manifest and the image give it.

Only places change: a mount becomes a scratch folder, and an address one on loopback. The test plays the
operator too, who makes the secrets and lists a repository.
"""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from deploy.manifests import (
    ROOT,
    SERVICES,
    behind,
    build,
    container,
    environment,
    mounted,
    pods,
    ports,
)
from servers import direct, eventually, free_port, http, ray_head, running, scratch

import idiomary
from idiomary import errors
from idiomary.rpc.channels import Peer

TOKEN = secrets.token_hex(16)
TOKENS = {"tokens.toml": f'[operator]\ntoken = "{TOKEN}"\nrole = "admin"\n'}
SOURCE = "import json\n" + "".join(
    f"def f{n}(p):\n    with open(p) as f:\n        json.load(f, x={n})\n" for n in range(70)
)


class Cluster:
    """Stands in for the kubelet and for the cluster's network."""

    def __init__(self, objects, folder, contents, places):
        self.objects, self.pods = objects, pods(objects)
        self._folder, self._contents, self._places = folder, contents, places
        self._ports = defaultdict(free_port)

    def address(self, pod, port):
        return f"127.0.0.1:{self._ports[pod, port]}"

    def service(self, name, port):
        return self.address(*behind(self.objects, name, port))

    def probe(self, name, kind):
        request = container(self.pods[name])[kind]["httpGet"]
        port = ports(self.pods[name])[request["port"]]
        return http(f"http://{self.address(name, port)}{request['path']}") is not None

    def environment(self, name):
        (line,) = re.findall("^ENV (XDG.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
        found = dict(each.split("=") for each in line.split()) | {"TMPDIR": "/tmp", "HOME": "/tmp"}
        found |= environment(self.objects, self._contents, self.pods[name])
        return {variable: self._moved(name, value) for variable, value in found.items()}

    def start(self, name):
        pod = self.pods[name]
        for path, files in mounted(self.objects, self._contents, pod).items():
            (folder := Path(self._moved(name, path))).mkdir(parents=True)
            for file, text in files.items():
                (folder / file).write_text(text)
        arguments = [self._moved(name, each) for each in container(pod)["args"]]
        machine = {
            key: value
            for key, value in os.environ.items()
            if key.startswith(("PATH", "PYTHONPATH", "OPENBLAS_", "LD_"))
        }
        return running(
            [Path(sys.executable).with_name("idiomary"), *arguments],
            lambda: self.probe(name, "readinessProbe"),
            env=machine | self.environment(name),
            cwd=self._moved(name, "/tmp"),
        )

    def _moved(self, name, text):
        if text in self._places:
            return self._places[text]
        text = re.sub(r"0\.0\.0\.0:(\d+)", lambda match: self.address(name, int(match[1])), text)
        text = re.sub(r"(?<=dns:///)(.+):(\d+)", lambda match: self.service(match[1], int(match[2])), text)
        assert not re.search(r"\w://(?!/?127\.0\.0\.1:)", text), f"{text} must not leave this machine"
        mounts = "|".join(mount["mountPath"] for mount in container(self.pods[name])["volumeMounts"])
        return re.sub(rf"(?<![^=])({mounts})(?![^/])", lambda match: f"{self._folder / name}{match[1]}", text)


def listing(git_port):
    return {"repositories.toml": f'[shop]\nlocation = "git://127.0.0.1:{git_port}/shop"\n'}


def git_host(folder, port):
    (folder / "shop").mkdir(parents=True)
    (folder / "shop/orders.py").write_text(SOURCE)
    git = ["git", "-C", folder / "shop", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--message=Begin"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True, env={"PATH": os.environ["PATH"]})
    return running(
        ["git", "daemon", "--export-all", f"--base-path={folder}", "--listen=127.0.0.1", f"--port={port}"],
        lambda: socket.create_connection(("127.0.0.1", port)).close() is None,
    )


@pytest.fixture(scope="module")
def cluster(opensearch, seaweedfs):
    objects, git_port, ray_port, ray_token = (
        build("overlays/cpu"),
        free_port(),
        free_port(),
        secrets.token_hex(16),
    )
    contents = {
        "service-token": {"IDIOMARY_SERVICE_TOKEN": secrets.token_hex(16)},
        "ray-token": {"RAY_AUTH_TOKEN": ray_token},
        "bucket": seaweedfs.environment,
        "tokens": TOKENS,
        "repositories": listing(git_port),
    }
    places = {
        "s3://idiomary/index": seaweedfs.location(),
        "https://elasticsearch.example.com:9200": opensearch,
        "git.example.com": f"127.0.0.1:{git_port}",
        "ray://ray-head-svc:10001": f"ray://127.0.0.1:{ray_port}",
        "--owner-port=50055": "--owner-port=0",
    }
    with scratch() as folder, ExitStack() as started:
        cluster = Cluster(objects, folder, contents, places)
        started.enter_context(git_host(folder / "git", git_port))
        # Its one node does the work, so it gets what the workers get.
        started.enter_context(ray_head(ray_port, cluster.environment("ray-workers")))
        with ThreadPoolExecutor(len(SERVICES)) as together:
            list(together.map(started.enter_context, [cluster.start(name) for name in SERVICES]))
        yield cluster


@pytest.fixture(scope="module")
def client(cluster):
    client = idiomary.connect(
        cluster.service("searcher", 50051), indexer=cluster.service("indexer", 50052), token=TOKEN
    )
    eventually(lambda: client.status().repositories)
    return client


def test_every_probe_passes(cluster):
    for name in SERVICES:
        assert all(cluster.probe(name, kind) for kind in ("startupProbe", "livenessProbe", "readinessProbe"))


def test_the_listed_repository_is_indexed_and_answered_from(client, indexed):
    embedded = indexed(shop={"orders.py": SOURCE})
    found, expected = (each.search("json.load", method="neural") for each in (client, embedded))
    assert (found.method, found.degraded, found.total_uses) == ("neural", False, 70)
    assert [(each.code, each.support) for each in found.idioms] == [
        (each.code, each.support) for each in expected.idioms
    ]
    assert [each.idiom.id for each in client.mine(k=2).idioms] == [
        each.idiom.id for each in embedded.mine(k=2).idioms
    ]


def test_the_owner_reads_the_bucket_in_place_of_the_searcher(client, cluster):
    assert client.search("json.load").idioms
    with direct.open(f"http://{cluster.address('searcher', 9090)}/metrics") as response:
        assert {"idiomary_owners 1.0", "idiomary_own_segments 0.0"} <= set(
            response.read().decode().split("\n")
        )


def uses_through_portal(cluster, token=TOKEN):
    url = f"http://{cluster.service('portal', 8080)}/api/v1/uses?apis=json.load"
    headers = {"authorization": f"Bearer {token}"} if token else {}
    with direct.open(urllib.request.Request(url, headers=headers)) as response:
        return int(json.load(response)["total"])


def test_the_portal_relays_a_token(cluster, client):
    assert uses_through_portal(cluster) == 70
    with pytest.raises(urllib.error.HTTPError, match="401"):
        uses_through_portal(cluster, token=None)


@pytest.mark.parametrize(
    ("name", "port", "service", "method"),
    [
        ("searcher", 50051, "SearcherService", "Search"),
        ("indexer", 50052, "IndexerService", "SyncRepositories"),
        ("embedder", 50053, "EmbedderService", "Embed"),
        ("matcher", 50054, "MatcherService", "Nearest"),
    ],
)
def test_no_service_answers_without_a_token(cluster, name, port, service, method):
    """On loopback a service would also start with no authentication, which in a pod it refuses to do."""
    with pytest.raises(errors.Unauthenticated):
        Peer(cluster.service(name, port)).call(service, method)


def test_the_metrics_that_alerts_and_scaling_need_exist(cluster, client):
    client.search("json.load")
    scraped = "".join(http(f"http://{cluster.address(name, 9090)}/metrics") for name in SERVICES)
    wanted = set(re.findall(r"idiomary_\w+", json.dumps([build("monitoring"), build("overlays/gpu")])))
    assert wanted <= set(re.findall(r"^idiomary_\w+", scraped, re.MULTILINE))
    assert scraped.count("\nidiomary_ready 1") == len(SERVICES)
    assert re.search(r'idiomary_rpc_seconds_bucket\{code="OK",le="2.5",method="Search"\}', scraped)


def test_the_small_overlay_is_one_pod_that_needs_no_other_server(tmp_path):
    objects, port = build("overlays/small"), free_port()
    contents = {"tokens": TOKENS, "repositories": listing(port)}
    small = Cluster(objects, tmp_path, contents, {})
    (name,) = small.pods
    with git_host(tmp_path / "git", port), small.start(name):
        client = idiomary.connect(
            small.service("searcher", 50051), indexer=small.service("indexer", 50052), token=TOKEN
        )
        eventually(lambda: client.status().repositories)
        assert uses_through_portal(small) == client.search("json.load").total_uses == 70
