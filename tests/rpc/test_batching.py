import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client import REGISTRY

from idiomary import deadlines
from idiomary.errors import Cancelled, DeadlineExceeded, InvalidRequest, Overloaded
from idiomary.rpc import calls
from idiomary.serving.batching import Batcher
from tests.services.launching import until


class Busy:
    """A batcher of words by their first letter, whose one thread is held until `release`."""

    def __init__(self, pool):
        self.batches, self._pool, self._free = [], pool, threading.Event()
        self.batcher = Batcher("test", self._run, threads=1, queue=5, batch=3)
        pool.submit(self.batcher.submit, "hold")
        until(lambda: self.batches)

    def _run(self, words):
        self.batches.append(words)
        self._free.wait()
        if "bad" in words:
            raise InvalidRequest("bad")
        return [word.upper() for word in words]

    def depth(self):
        return REGISTRY.get_sample_value("idiomary_queue_depth", {"queue": "test"})

    def submit(self, word, call=None):
        with deadlines.within(call or calls.Call()):
            return self.batcher.submit(word, word[0])

    def enqueue(self, word, call=None):
        before, future = self.depth(), self._pool.submit(self.submit, word, call)
        until(lambda: self.depth() > before)
        return future

    def release(self):
        self._free.set()


@pytest.fixture
def busy():
    with ThreadPoolExecutor(8) as pool:
        yield (busy := Busy(pool))
        busy.release()


def test_like_requests_run_together_and_the_oldest_first(busy):
    words = ["a1", "b1", "a2", "a3", "a4"]
    futures = list(map(busy.enqueue, words))
    with pytest.raises(Overloaded):
        busy.submit("a5")
    busy.release()
    assert [future.result() for future in futures] == [word.upper() for word in words]
    assert busy.batches[1:] == [["a1", "a2", "a3"], ["b1"], ["a4"]]


def test_requests_that_no_one_waits_for_leave_the_queue(busy):
    with pytest.raises(DeadlineExceeded):
        busy.submit("late", calls.Call(seconds=0.01))
    withdrawn = busy.enqueue("withdrawn", call := calls.Call())
    call.cancel()
    assert isinstance(withdrawn.exception(), Cancelled)
    assert busy.depth() == 0
    busy.release()
    assert (busy.submit("next"), busy.batches[1:]) == ("NEXT", [["next"]])


def test_a_failure_reaches_its_batch_alone(busy):
    futures = list(map(busy.enqueue, ["bad", "beside", "apart"]))
    busy.release()
    assert [type(future.exception()) for future in futures] == [InvalidRequest, InvalidRequest, type(None)]
