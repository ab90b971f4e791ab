"""The executor on a cluster that someone else runs."""

import os
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from servers import free_port, ray_credentials, ray_head

from idiomary.engine.executors.ray import private_settings

# A process has one Ray connection and reads its token once, so the client is a process of its own.
CLIENT = """
import sys
from idiomary.engine.embedded import Engine
from idiomary.engine.executors.ray import RayExecutor
from idiomary.errors import Unavailable

with RayExecutor(sys.argv[1]) as executor:
    for _ in sys.stdin:
        try:
            print(repr(Engine(sys.argv[2], executor=executor).mine(k=1)), flush=True)
        except Unavailable:
            print("unavailable", flush=True)
"""
IDLE_CLIENT = """
from idiomary.engine.executors.ray import RayExecutor
from idiomary.errors import Unavailable

executor = RayExecutor(workers=0)
for _ in range(2):
    try:
        next(executor.map(abs, [1]))
    except Unavailable as error:
        print(error)
    executor.close()
with RayExecutor(workers=1) as executor:
    print(*executor.map(abs, [-1]))
"""


def test_a_client_outlives_its_cluster(indexed):
    engine = indexed(
        "import json\n" + "".join(f"def f(p):\n    json.load(open(p), x={n})\n" for n in range(4))
    )
    expected = engine.mine(k=1)
    assert expected.idioms
    port = free_port()
    settings = ray_credentials() | {
        "RAY_CLIENT_RECONNECT_GRACE_PERIOD": "1",
        "RAY_CLIENT_INITIAL_CONNECTION_TIMEOUT_S": "1",
    }

    def ask():
        print(file=client.stdin, flush=True)
        return client.stdout.readline().strip()

    with ExitStack() as cleanup:
        with ray_head(port, settings) as address:
            client = subprocess.Popen(
                [sys.executable, "-c", CLIENT, address, engine.corpus().snapshot.storage.location],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | settings,
            )  # fmt: skip
            cleanup.enter_context(client)
            cleanup.callback(client.kill)
            assert ask() == repr(expected)
        assert ask() == "unavailable"
        with ray_head(port, settings):
            assert ask() == repr(expected)


@pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")
def test_an_idle_or_closed_ray_is_unavailable_and_a_new_one_works(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", IDLE_CLIENT],
        env=os.environ | private_settings(tmp_path), capture_output=True, text=True, check=False, timeout=240,
    )  # fmt: skip
    idle, closed, again = done.stdout.splitlines()
    assert idle == "the Ray cluster has no workers"
    assert "has not been started" in closed
    assert again == "1"
