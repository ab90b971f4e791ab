import threading
from concurrent.futures import ThreadPoolExecutor

from idiomary.engine import requests
from idiomary.serving.workers import turns

SEARCH = requests.Search("len")


class Gated:
    """An engine whose first query lasts until it is let go."""

    def __init__(self):
        self.has_begun, self.may_end = threading.Event(), threading.Event()

    def answer(self, request):
        if not self.has_begun.is_set():
            self.has_begun.set()
            assert self.may_end.wait(60)
        return self.may_end.is_set()


def beside_a_slow_query(action):
    engine = Gated()
    queries = turns.TakingTurns(engine)
    with ThreadPoolExecutor(2) as threads:
        threads.submit(queries.answer, SEARCH)
        engine.has_begun.wait(60)
        try:
            return action(threads, queries)
        finally:
            engine.may_end.set()


def test_a_search_waits_its_turn_but_a_quick_call_does_not(monkeypatch):
    def ask_both(threads, queries):
        waiting = threads.submit(queries.answer, SEARCH)
        return waiting, queries.answer(requests.Complete("le"))

    monkeypatch.setattr(turns, "_TURN_SECONDS", 60)
    waiting, is_quick_call_late = beside_a_slow_query(ask_both)
    assert (waiting.result(), is_quick_call_late) == (True, False)


def test_a_slow_query_does_not_hold_the_others_up_for_long():
    assert beside_a_slow_query(lambda _, queries: queries.answer(SEARCH)) is False
