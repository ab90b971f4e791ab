"""A sharded index answers as a whole one. These owners are plain processes; `test_owners` has Ray's."""

import pickle
import random
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from operator import methodcaller

import pytest
from habits import module

import idiomary
from idiomary import deadlines
from idiomary.engine.embedded import Engine
from idiomary.engine.requests import ReviewedFile
from idiomary.errors import DeadlineExceeded, IndexDamaged, StorageError
from idiomary.serving import metrics
from idiomary.serving.sharding import connecting, link, owners
from idiomary.serving.sharding.owners import Owners
from idiomary.store.opening import open_index
from idiomary.store.sharding.placement import HOLDERS, deal
from idiomary.store.sharding.segments import ShardedIndex
from tests.services.launching import until
from tests.services.workload import QUERIES as SERVED
from tests.services.workload import load

OWNER = """
import pickle, sys
from idiomary.serving.sharding.owner import Owner
pickle.dump(Owner(sys.argv[1], "127.0.0.1", 0).address(), sys.stdout.buffer)
sys.stdout.flush()
sys.stdin.read()
"""
LACKING = [ReviewedFile("mine.py", module("link = net.connect(x)\nlink.send(x)"))]
QUERIES = SERVED | {
    "search for a token": methodcaller("search", "len", visible=["json"]),
    "search keyword": methodcaller("search", "open(encoding='utf-8')"),
    "search attribute": methodcaller("search", "sys.stderr"),
    "search variable": methodcaller("search", "logger"),
    "uses of an idiom": lambda engine: engine.uses("len", idiom=engine.search("len").idioms[1].id),
    "context of a recipe": methodcaller("context", "write a logging handler that sends to a socket"),
    "review": methodcaller("review", LACKING),
    "status": lambda engine: engine.status(verify=True).repositories,
}


def whole_segments():
    """How many the latest searcher had to read itself."""
    return metrics.OWN_SEGMENTS.collect()[0].samples[0].value


def owners_up():
    return metrics.OWNERS.collect()[0].samples[0].value


@pytest.fixture(scope="module")
def processes():
    with ExitStack() as running:
        started = []
        for number in range(3):
            command = [sys.executable, "-c", OWNER, f"owner{number}"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            started.append(running.enter_context(process))
            running.callback(process.kill)
        yield {pickle.load(process.stdout): process for process in started}


@pytest.fixture
def sharded():
    with ExitStack() as running:

        def sharded(folder, addresses):
            index = open_index(folder, shared=True)
            return Engine(ShardedIndex(index, running.enter_context(Owners(index, lambda: list(addresses)))))

        yield sharded


@pytest.mark.parametrize("query", QUERIES)
def test_owners_give_the_answers_of_one_process(query, sharded, processes, scattered, whole):
    assert QUERIES[query](sharded(scattered, processes)) == QUERIES[query](whole)
    assert whole_segments() == 0


def test_the_review_that_is_compared_finds_something(whole):
    assert whole.review(LACKING).findings[0].example_code


def test_without_owners_the_searcher_reads_the_index_itself(sharded, processes, scattered, whole):
    strangers = [replace(address, key=connecting.new_key()) for address in processes]
    assert sharded(scattered, strangers).search("len") == whole.search("len")
    assert whole_segments() == whole.status().segments


def test_owners_of_another_release_are_not_used(sharded, processes, scattered, whole, monkeypatch):
    monkeypatch.setattr(link, "__version__", "0.0")
    assert sharded(scattered, processes).search("len") == whole.search("len")
    assert whole_segments() == whole.status().segments


def test_an_update_is_answered_at_once_and_damage_is_reported(sharded, processes, write, tmp_path):
    engine = idiomary.open(tmp_path / "index")
    engine.index(write({"a.py": "len(a)\n"}, "one"))
    searcher = sharded(tmp_path / "index", processes)
    assert searcher.uses("len").total == 1
    engine.index(write({"b.py": "print(len(b))\n"}, "two"))
    assert searcher.search("len") == engine.search("len")
    assert whole_segments() == 0
    with pytest.raises(StorageError, match="through its owners"):
        searcher.compact()
    with min((tmp_path / "index" / "segments").iterdir()).open("ab") as segment:
        segment.write(b"!")
    with pytest.raises(IndexDamaged, match="checksum"):
        searcher.verify()


def test_answers_hold_while_owners_come_and_go(sharded, processes, scattered, whole, monkeypatch):
    monkeypatch.setattr(owners, "_FIND_SECONDS", 0.05)
    listed, expected = list(processes)[:1], whole.search("len")
    searcher = sharded(scattered, listed)
    with load(lambda: searcher.search("len"), callers=2) as more:
        for addresses in (list(processes), list(processes)[1:]):
            more(2)
            listed[:] = addresses
            until(lambda: owners_up() == len(listed))
        answers = more(2)
    assert answers == [expected] * len(answers)
    assert whole_segments() == 0


def test_a_hung_or_killed_owner_costs_no_answer(sharded, processes, scattered, whole, monkeypatch):
    """It ends an owner, so it is the last test that uses them."""
    monkeypatch.setattr(connecting, "SILENT_SECONDS", 2)
    searcher, expected = sharded(scattered, processes), whole.search("len")
    assert searcher.search("len") == expected
    first = next(iter(processes.values()))
    first.send_signal(signal.SIGSTOP)
    with pytest.raises(DeadlineExceeded), deadlines.within(deadlines.Deadline(0.3)):
        searcher.search("len")
    assert searcher.search("len") == expected
    first.send_signal(signal.SIGCONT)
    until(lambda: owners_up() == len(processes))
    first.kill()
    assert searcher.search("len") == expected
    assert whole_segments() == 0


@pytest.mark.parametrize("seed", range(20))
def test_segments_are_dealt_evenly_and_a_new_worker_moves_only_its_share(seed):
    rng = random.Random(seed)
    sizes = {rng.randbytes(16).hex(): rng.randrange(100, 150) for _ in range(27)}
    workers = [rng.randbytes(8).hex() for _ in range(5)]
    before, after = deal(sizes, workers[:4]), deal(sizes, workers)
    loads = Counter()
    for segment, size in sizes.items():
        loads[before[segment][0]] += size
        assert set(after[segment][:HOLDERS]) - set(before[segment][:HOLDERS]) <= {workers[4]}
    assert max(loads.values()) <= 0.35 * loads.total()
