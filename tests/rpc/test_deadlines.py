"""Work stops when its caller has gone."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from idiomary import deadlines
from idiomary.engine.names.finding import find
from idiomary.errors import Cancelled, DeadlineExceeded
from idiomary.idioms.patterns import links, matching
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern, PatternNode
from idiomary.idioms.threads import threaded
from idiomary.rpc import calls
from idiomary.sast import slots
from idiomary.sast.graph import UseKind
from idiomary.serving.queueing import Queued

READER = 'import json\ndef read(f):\n    """Read settings."""\n    return json.load(f)\n'


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ("search", {"apis": "json.load"}),
        ("search", {"apis": "json.load", "method": "neural"}),
        ("uses", {"apis": "json.load"}),
        ("show", {"api": "main.read"}),
        ("like", {"code": "json.load(f)"}),
        ("mine", {}),
        ("ask", {"question": "read settings"}),
        ("context", {"task": "read settings"}),
        ("profile", {"apis": "json.load"}),
        ("complete", {"prefix": "json.l"}),
    ],
)
def test_each_query_heeds_its_deadline(indexed, query, arguments):
    engine = indexed(READER)
    with deadlines.within(deadlines.Deadline(0)), pytest.raises(DeadlineExceeded):
        getattr(engine, query)(**arguments)


def test_threads_work_to_the_deadline_of_the_query_that_started_them():
    with deadlines.within(deadlines.Deadline()) as deadline:
        assert threaded(lambda _: deadlines.current(), range(4), worthwhile=True) == [deadline] * 4


@pytest.mark.parametrize("ending", [DeadlineExceeded, Cancelled])
def test_a_kernel_that_would_run_for_years_gives_its_thread_back(indexed, ending):
    """Twenty elements do not fit in a list of nineteen, which the matcher finds out by trying every order.

    They differ in a field that changes no match, or it would see that they are alike.
    """
    _, uses = find(indexed(f"import json\njson.dumps([{'a, ' * 19}])").corpus(), "json.dumps")
    start = PatternNode.root(0, UseKind.CALL), PatternNode(0, links.CHILD, slots.FIRST, ANY_LABEL, NO_API)
    element, started = PatternNode(1, links.CHILD, slots.ELEMENT, ANY_LABEL, NO_API), threading.Event()

    def mine(k):
        started.set()
        elements = (element._replace(use_kind=number) for number in range(k))
        return matching.occurrences([Pattern((*start, *elements))], uses).item()

    def ask(call, k):
        with deadlines.within(call):
            return queued.mine(k=k)

    assert mine(19)
    queued = Queued(SimpleNamespace(answer=lambda request: mine(request.k)), threads=1, queue=2)
    call = calls.Call(seconds=0.5 if ending is DeadlineExceeded else None)
    started.clear()
    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(ask, call, 20)
        started.wait()
        if ending is Cancelled:
            threading.Timer(0.2, call.cancel).start()
        assert isinstance(endless.exception(), ending)
    assert ask(calls.Call(seconds=60), 19)
