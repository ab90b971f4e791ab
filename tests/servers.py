"""Real servers for the tests, each started on free loopback ports at most once a run.

Programs are looked for in $IDIOMARY_TEST_SERVERS/bin, where `scripts/install_servers.sh` puts them, and then
on PATH. A test that needs a missing one is skipped. With IDIOMARY_TEST_NO_SKIPS=1 every skip is a failure,
unless its reason is that there is no GPU.
"""

import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

import pytest

from idiomary.engine.executors.ray import private_settings

START_SECONDS = 240  # only a limit: a busy machine is slow to start a JVM
_given_ports = set()
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def program(name):
    """The path of a program, or else the test is skipped."""
    folder = os.environ.get("IDIOMARY_TEST_SERVERS")
    if found := (folder and shutil.which(name, path=Path(folder, "bin").absolute())) or shutil.which(name):
        return found
    pytest.skip(f"{name} is not installed; see scripts/install_servers.sh")


def free_port():
    """Above Ray's ports and below those of outgoing connections, so it stays free until it is used."""
    while True:
        port = 24_000 + secrets.randbelow(8_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in _given_ports:
                _given_ports.add(port)
                return port


def http(url, method="GET", body=None):
    """The text of a successful response."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json"}, method=method)
    with direct.open(request, timeout=60) as response:
        return response.read().decode()


def eventually(check, seconds=START_SECONDS):
    """The first true result of `check`, which may fail to connect meanwhile."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        with suppress(OSError):
            if result := check():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"still not so after {seconds} s")


@contextmanager
def running(arguments, ready, **options):
    """A server, once `ready` is true. It and its children are killed afterwards."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            list(map(str, arguments)),
            stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, **options,
        )  # fmt: skip
        try:
            is_up = False
            with suppress(TimeoutError):
                is_up = eventually(lambda: process.poll() is not None or ready()) and process.poll() is None
            if not is_up:
                log.seek(0)
                pytest.fail(f"{arguments[0]} did not start:\n{log.read().decode(errors='replace')[-4000:]}")
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def scratch():
    """Unlike pytest's folders, this has a path short enough for sockets, and can be given to another user."""
    with tempfile.TemporaryDirectory(prefix="idiomary-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def opensearch():
    """The URL of an OpenSearch server."""
    home = Path(program("opensearch")).resolve().parents[1]
    url = f"http://127.0.0.1:{(port := free_port())}"
    with scratch() as folder:
        config = shutil.copytree(home / "config", folder / "config")
        # The installation may be read-only, and the JVM will not start if it cannot write its log there.
        lines = (config / "jvm.options").read_text().splitlines(keepends=True)
        (config / "jvm.options").write_text("".join(line for line in lines if "logs/" not in line))
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        env = os.environ | {
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(folder),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",  # starts in half the time
        }
        if (java := home.parents[1] / "lib/jvm").is_dir():
            env["OPENSEARCH_JAVA_HOME"] = str(java)
        with running(
            [home / "bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())],
            lambda: http(f"{url}/_cluster/health?wait_for_status=yellow"),
            env=env, cwd=folder, **_unprivileged(folder),
        ):  # fmt: skip
            yield url


def _unprivileged(folder):
    """OpenSearch refuses to run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in [folder, *folder.rglob("*")]:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@dataclass(frozen=True)
class S3:
    endpoint: str
    environment: dict[str, str]  # the credentials

    def location(self):
        """An s3:// URL at which there is nothing yet."""
        return f"s3://indexes/{secrets.token_hex(4)}?endpoint={self.endpoint}"


@pytest.fixture(scope="session")
def seaweedfs():
    """An S3 server. `s3` also puts its credentials in the environment."""
    weed = program("weed")
    store = pytest.importorskip("obstore.store")
    from obstore.exceptions import BaseError

    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    credentials = {"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret, "AWS_REGION": "us-east-1"}
    # Were the credentials ever missed, the client would still ask no one but this server.
    server = S3(endpoint, credentials | {"AWS_METADATA_ENDPOINT": endpoint})
    bucket = store.S3Store(
        "indexes", endpoint=server.endpoint, access_key_id=key, secret_access_key=secret,
        client_options={"allow_http": True}, retry_config={"max_retries": 0},
    )  # fmt: skip

    def ready():
        http(f"http://127.0.0.1:{ports['filer.port']}/buckets/indexes/ready", "PUT", "")  # makes the bucket
        with suppress(BaseError):
            return bucket.put("ready", bytes(4096))

    with scratch() as folder:
        identity = {
            "name": "tests",
            "credentials": [{"accessKey": key, "secretKey": secret}],
            "actions": ["Admin"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        settings = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",  # no election to wait for
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "s3": "true",
            "s3.config": folder / "s3.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": folder / "s3.sock",
            "filer.localSocket": folder / "filer.sock",
        }
        with running(
            [weed, "server", *(f"-{name}={value}" for name, value in settings.items())], ready, cwd=folder
        ):
            yield server


@pytest.fixture
def s3(seaweedfs, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in seaweedfs.environment.items():
        monkeypatch.setenv(name, value)
    return seaweedfs


@dataclass(frozen=True)
class Prometheus:
    url: str
    targets: Path

    def scrape(self, addresses):
        """Scrape these, given as {"HOST:PORT": labels}, and no others."""
        groups = [{"targets": [address], "labels": labels} for address, labels in addresses.items()]
        (draft := self.targets.with_suffix(".draft")).write_text(json.dumps(groups))
        draft.replace(self.targets)

    def query(self, expression):
        """The series, each as {"metric": labels, "value": [time, text]}."""
        return json.loads(http(f"{self.url}/api/v1/query?{urlencode({'query': expression})}"))["data"][
            "result"
        ]


@pytest.fixture(scope="session")
def prometheus():
    """A Prometheus server that scrapes each second."""
    executable, address = program("prometheus"), f"127.0.0.1:{free_port()}"
    with scratch() as folder:
        server = Prometheus(f"http://{address}", folder / "targets.json")
        server.scrape({})
        job = {
            "job_name": "idiomary",
            "file_sd_configs": [{"files": [str(server.targets)], "refresh_interval": "1s"}],
        }
        (folder / "config.yml").write_text(
            json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]})
        )
        arguments = [
            "--config.file=config.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={address}",
        ]
        with running([executable, *arguments], lambda: http(f"{server.url}/-/ready"), cwd=folder):
            yield server


@pytest.fixture(scope="session")
def kubectl():
    """Runs kubectl against a real API server, which has no nodes and no controllers."""
    etcd, apiserver, client, openssl = map(program, ["etcd", "kube-apiserver", "kubectl", "openssl"])
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token = free_port(), secrets.token_hex(16)
    with scratch() as folder, ExitStack() as servers:

        def kubectl(*arguments, input=None):
            access = [f"--server=https://127.0.0.1:{port}", f"--token={token}", "--kubeconfig", os.devnull]
            access += ["--certificate-authority=certs/apiserver.crt", "--cache-dir=cache"]
            return subprocess.run(
                [client, *access, *arguments],
                input=input,
                capture_output=True,
                text=True,
                cwd=folder,
                check=False,
            )

        subprocess.run(
            [openssl, "genrsa", "-out", "accounts.key", "2048"], capture_output=True, cwd=folder, check=True
        )
        (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        arguments = [
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
        ]
        arguments += [
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
            "--unsafe-no-fsync",
        ]
        servers.enter_context(running([etcd, *arguments], lambda: http(f"{store}/health"), cwd=folder))
        settings = {
            "etcd-servers": store,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": "certs",
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://localhost",
            "service-account-key-file": "accounts.key",
            "service-account-signing-key-file": "accounts.key",
            "service-cluster-ip-range": "10.96.0.0/24",
        }
        arguments = [f"--{name}={value}" for name, value in settings.items()]
        servers.enter_context(
            running(
                [apiserver, *arguments], lambda: not kubectl("get", "--raw=/readyz").returncode, cwd=folder
            )
        )
        yield kubectl


@contextmanager
def ray_head(port, environment):
    """A one-node Ray cluster that `ray://127.0.0.1:PORT` reaches. Give it `ray_credentials`."""
    if not find_spec("ray"):  # it must not be imported before its settings are made
        pytest.skip("Ray is not installed")
    with scratch() as home:
        settings = {
            "node-ip-address": "127.0.0.1",
            "port": free_port(),
            "ray-client-server-port": port,
            "dashboard-agent-listen-port": 0,
            "include-dashboard": "false",
            "num-cpus": 1,
            "object-store-memory": 100 * 2**20,
            "temp-dir": home / "ray",
        }
        arguments = ["start", "--head", "--block", *(f"--{name}={value}" for name, value in settings.items())]
        with running(
            [sys.executable, "-m", "ray.scripts.scripts", *arguments],
            lambda: socket.create_connection(("127.0.0.1", port)).close() is None,
            env=os.environ | environment | private_settings(home),
        ):
            yield f"ray://127.0.0.1:{port}"


def ray_credentials():
    return {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16)}


@pytest.fixture(scope="session")
def grpcurl():
    return program("grpcurl")


@pytest.fixture(scope="session")
def chromium():
    return program("chromium")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refusing_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refusing_skips((yield))


def _refusing_skips(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("IDIOMARY_TEST_NO_SKIPS") == "1":
        reason = report.longrepr[2]
        if "GPU" not in reason:
            report.outcome, report.longrepr = "failed", f"{reason} (IDIOMARY_TEST_NO_SKIPS allows no skip)"
    return report
