"""The executor on a Ray instance of its own."""

import itertools
import os
import random
import signal
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import programs
import psutil
import pytest

import idiomary
from idiomary import errors
from idiomary.engine.embedded import Engine
from idiomary.engine.executors.ray import RayExecutor
from idiomary.engine.indexing import updating
from idiomary.store.opening import open_index

# Not `importorskip`: Ray reads its settings when it is imported.
pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")


@pytest.fixture(scope="module")
def executor():
    before = os.environ.get("HOME"), signal.getsignal(signal.SIGTERM)
    with RayExecutor(workers=2) as executor:
        assert (os.environ.get("HOME"), signal.getsignal(signal.SIGTERM)) == before
        yield executor


def test_ray_is_private(executor):
    def settings(_):
        return (Path.home() / "ray_bootstrap_config.yaml").exists(), os.environ["RAY_USAGE_STATS_REPORT_URL"]

    assert list(executor.map(settings, [0])) == [(True, "")]
    (raylet,) = (each for each in psutil.Process().children() if each.name() == "raylet")
    addresses = {end.ip for each in raylet.net_connections() for end in (each.laddr, each.raddr) if end}
    assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}


def test_results_come_in_order(executor):
    assert list(executor.map(abs, [])) == []
    assert list(executor.map(abs, range(0, -3000, -1))) == list(range(3000))


def test_tasks_are_drawn_only_as_they_are_needed(executor):
    tasks = itertools.count()
    results = executor.map(abs, tasks)
    assert next(results) == 0
    results.close()
    assert next(tasks) == 8


def test_arrays_arrive_writable(executor):
    ((was_writable, array),) = executor.map(lambda each: (each.flags.writeable, each), [np.zeros(100_000)])
    assert was_writable and array.flags.writeable


def test_a_failure_arrives_as_it_was_raised_after_the_results_before_it(executor):
    def check(number):
        if number == 500:
            raise errors.ModelError("no model")
        return number

    results = []
    with pytest.raises(errors.ModelError) as raised:
        results.extend(executor.map(check, range(1000)))
    assert (results, str(raised.value)) == (list(range(500)), "no model")


def test_a_killed_worker_costs_no_result(executor, tmp_path):
    def die_once(marker, number):
        if number == 20 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert list(executor.map(partial(die_once, tmp_path / "died"), range(50))) == list(range(50))
    assert (tmp_path / "died").exists()


def test_answers_are_the_same_as_without_ray(executor, write, tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "_BATCH_BYTES", 5000)
    sources = [write(programs.linked_repository(random.Random(name), files=12), name) for name in "ab"]
    spread = Engine(open_index(tmp_path / "spread", shared=True), executor=executor)
    spread.index(sources)
    monkeypatch.undo()
    plain = idiomary.open(tmp_path / "plain")
    plain.index(sources)
    assert plain.mine(k=3).idioms
    for ask in (
        lambda engine: engine.uses("json.dump"),
        lambda engine: engine.search("json.load"),
        lambda engine: engine.search(["json.load", "open"], method="exact"),
        lambda engine: engine.mine(k=3),
        lambda engine: engine.mine(k=3, repositories=["b"]),
    ):
        assert ask(spread) == ask(plain)
