"""Services as processes on loopback, for the tests and the benchmark."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from functools import cached_property

from prometheus_client.parser import text_string_to_metric_families

PATIENCE = 240  # seconds, and only a limit: the first start on a busy machine compiles kernels
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def until(check, seconds=PATIENCE):
    """The first true result of `check`."""
    end = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > end:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(0.02)
    return result


class Service:
    """`idiomary serve`, with flags as keywords. It starts in the background, and `address` waits for it."""

    def __init__(self, name=None, *, env=None, **flags):
        flags = {"listen": "127.0.0.1:0", "metrics": "127.0.0.1:0", **flags}
        flags = {flag: value for flag, value in flags.items() if value is not None}
        arguments = [f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items()]
        ours = "IDIOMARY_", "GRPC_"  # a service runs with its defaults, whatever the tests have set
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "idiomary.cli", "serve", *filter(None, [name]), *arguments],
            stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True,
            env=inherited | (env or {}),
        )  # fmt: skip
        self.lines = []
        threading.Thread(target=self.lines.extend, args=[self.process.stderr], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        self.kill()

    def kill(self):
        """With its workers, and with no warning."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def events(self, event, **fields):
        entries = (json.loads(line) for line in self.lines.copy() if line.startswith("{"))
        return [entry for entry in entries if ({"event": event} | fields).items() <= entry.items()]

    def logged(self, event, **fields):
        """Wait for such an entry in the log."""
        until(lambda: self.events(event, **fields) or self.process.poll() is not None)
        with suppress(TimeoutError):
            return until(lambda: self.events(event, **fields), 2)[0]
        raise RuntimeError(f"the service ended without logging {event!r}:\n{''.join(self.lines[-40:])}")

    @cached_property
    def address(self):
        return self.logged("listening")["address"]

    @cached_property
    def monitor(self):
        return self.logged("monitoring")["address"]

    def get(self, path):
        with _direct.open(f"http://{self.monitor}{path}", timeout=PATIENCE) as response:
            return response.read().decode()

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        samples = (
            each for family in text_string_to_metric_families(self.get("/metrics")) for each in family.samples
        )
        return sum(
            each.value for each in samples if each.name == name and labels.items() <= each.labels.items()
        )


def replicas(*services):
    """One address for them all."""
    return "ipv4:" + ",".join(service.address for service in services)
