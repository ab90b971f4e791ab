"""The image, run as the manifests' pods. pytest does not collect this by itself: run `scripts/try_pods`.

podman stands in for the kubelet. It has no Services, replicas, policies or working probes, so each workload
becomes one pod, whose name is its DNS name, and the probes are made from here. The whole cluster runs on a
shared folder, without Ray, Elasticsearch or a bucket.
"""

import json
import os
import secrets
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from copy import deepcopy

import pytest
import yaml
from deploy.manifests import behind, build, container, environment, mounted, pods, ports
from servers import direct, eventually, http

import idiomary

USER, TOKEN, NETWORK = 10001, secrets.token_hex(16), f"idiomary-{os.getpid()}"
GIVEN = {
    "service-token": {"IDIOMARY_SERVICE_TOKEN": secrets.token_hex(16)},
    "ray-token": {},
    "tokens": {"tokens.toml": f'[operator]\ntoken = "{TOKEN}"\nrole = "admin"\n'},
    "repositories": {"repositories.toml": '[shop]\nlocation = "/code/shop"\n'},
}
SOURCE = "import json\n" + "".join(
    f"def read{n}(path):\n    with open(path) as file:\n        return json.load(file, x={n})\n"
    for n in range(9)
)


def podman(*arguments, **options):
    done = subprocess.run(["podman", *map(str, arguments)], capture_output=True, text=True, **options)
    assert not done.returncode, done.stderr
    return (done.stdout + done.stderr if arguments[0] == "logs" else done.stdout).strip()


@pytest.fixture(scope="module", autouse=True)
def network():
    podman("network", "create", "--internal", NETWORK)
    yield
    podman("network", "rm", NETWORK)


@pytest.fixture
def shared(tmp_path):
    """Mounts that every pod gets. The checkout is root's, and so another user's to the pods."""
    (shop := tmp_path / "code/shop").mkdir(parents=True)
    (shop / "orders.py").write_text(SOURCE)
    git = ["git", "-C", shop, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    origin = ["remote", "add", "origin", "https://github.com/acme/shop.git"]
    for arguments in (["init"], origin, ["add", "."], ["commit", "--message=Begin"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return {"/code": shop.parent, "/shared": volume(tmp_path / "shared", {})}


def volume(folder, files):
    folder.mkdir(parents=True)
    os.chown(folder, USER, USER)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def as_bare_pod(objects, name, folder, shared):
    pod = pods(objects)[name]
    variables = environment(objects, GIVEN, pod)
    for backend in ("IDIOMARY_RAY", "IDIOMARY_SEGMENTS", "IDIOMARY_ELASTICSEARCH"):
        variables.pop(backend, None)
    if variables.get("IDIOMARY_INDEX", "").startswith("s3:"):
        variables["IDIOMARY_INDEX"] = "/shared/index"
    own = mounted(objects, GIVEN, pod)
    mounts = shared | {path: volume(folder / name / path[1:], files) for path, files in own.items()}
    spec = deepcopy(pod["spec"])
    (service,) = spec["containers"]
    for field in ("envFrom", "ports", "startupProbe", "livenessProbe", "readinessProbe", "resources"):
        service.pop(field, None)
    service["image"] = "localhost/idiomary"
    service["env"] = [{"name": key, "value": value} for key, value in variables.items()]
    service["volumeMounts"] = [{"name": f"v{n}", "mountPath": path} for n, path in enumerate(mounts)]
    spec["volumes"] = [
        {"name": f"v{n}", "hostPath": {"path": str(path)}} for n, path in enumerate(mounts.values())
    ]
    spec["restartPolicy"] = "Never"
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}


class Pods:
    def __init__(self, objects):
        self.objects = objects

    def host(self, name):
        (inspected,) = json.loads(podman("inspect", f"{name}-service"))
        return inspected["NetworkSettings"]["Networks"][NETWORK]["IPAddress"]

    def service(self, name, port):
        pod, target = behind(self.objects, name, port)
        return f"{self.host(pod)}:{target}"

    def wait_until_ready(self, name):
        pod = pods(self.objects)[name]
        probe = container(pod)["readinessProbe"]["httpGet"]
        url = f"http://{self.host(name)}:{ports(pod)[probe['port']]}{probe['path']}"
        eventually(lambda: http(url) is not None)


@contextmanager
def playing(objects, names, folder, shared):
    """The pods start one by one, so that each one's time is its own."""
    running, played = Pods(objects), []
    try:
        for name in names:
            manifest = yaml.safe_dump(as_bare_pod(objects, name, folder, shared))
            podman("kube", "play", "--start=false", f"--network={NETWORK}", "-", input=manifest)
            played.append(name)
            podman("pod", "start", name)
            started = time.monotonic()
            running.wait_until_ready(name)
            print(f"\n{name} was ready in {time.monotonic() - started:.1f} s", end="")
        yield running
        for name in reversed(names):
            podman("stop", "--time=40", f"{name}-service")
            assert podman("wait", f"{name}-service") == "0"
            assert '"stopped"' in podman("logs", f"{name}-service")
    finally:
        for name in played:
            podman("pod", "rm", "--force", "--time=0", name)


@pytest.mark.parametrize(
    ("overlay", "names"),
    [("small", ["indexer"]), ("cpu", ["indexer", "embedder", "matcher", "searcher", "portal"])],
)
def test_the_pods_index_and_answer(overlay, names, shared, tmp_path):
    with playing(build(f"overlays/{overlay}"), names, tmp_path, shared) as running:
        searcher, indexer = running.service("searcher", 50051), running.service("indexer", 50052)
        client = idiomary.connect(searcher, indexer=indexer, token=TOKEN)
        client.sync()
        eventually(lambda: client.status().repositories)
        answer = client.search("json.load", method="neural")
        assert (answer.method, answer.degraded, answer.total_uses) == ("neural", False, 9)
        assert answer.idioms[0].sources[0].url.startswith("https://github.com/acme/shop/blob/")
        assert client.like("json.load(open(path))").places
        assert client.ask("read a path").matches
        client.mine()
        page = urllib.request.Request(
            f"http://{running.service('portal', 8080)}/api/v1/uses?apis=json.load",
            headers={"authorization": f"Bearer {TOKEN}"},
        )
        with direct.open(page) as response:
            assert int(json.load(response)["total"]) == 9
        # No pod compiled a kernel that the image lacks.
        installed = podman("exec", "indexer-service", "find", "/opt/idiomary", "-name", "*.nbc").split()
        for name in names:
            assert len(list((tmp_path / name / "tmp").rglob("*.nbc"))) in (0, len(installed)), name


@pytest.mark.parametrize("entry", [[], ["--entrypoint=idiomary"]], ids=["tini", "first-process"])
def test_sigterm_during_the_start_is_not_lost(entry):
    options = ["--detach", "--network=none", "--read-only", "--tmpfs=/tmp:rw,exec", "--cap-drop=all"]
    name = podman("run", *options, *entry, "localhost/idiomary", "serve", "--metrics=127.0.0.1:9090")
    try:
        eventually(lambda: "monitoring" in podman("logs", name))
        podman("kill", "--signal=TERM", name)
        assert podman("wait", name, timeout=60) == "0"
        assert '"ready"' not in podman("logs", name)
    finally:
        podman("rm", "--force", "--time=0", name)
