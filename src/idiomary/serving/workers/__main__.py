"""A worker's life, which ends as soon as its server closes the control channel or dies."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING

from idiomary import deadlines
from idiomary.rpc import calls
from idiomary.serving import heap, metrics
from idiomary.serving.bugs import public_error
from idiomary.serving.channel import GONE, Channel
from idiomary.serving.logs import start_logging
from idiomary.serving.workers.wire import Query, Reply, Setup

if TYPE_CHECKING:  # Arrow is imported only once the heap is set up
    from idiomary.engine.interface import Queries
    from idiomary.store.copies import Mapped


_FOLLOW_SECONDS = 0.5


def _live(control: Channel, segments: Channel) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):  # these are for the server, which drains first
        signal.signal(number, signal.SIG_IGN)
    started = Future["Queries"]()
    threading.Thread(target=_accept, args=[control, started], daemon=True).start()
    heap.use_one_heap()
    from idiomary.serving.backends import from_settings
    from idiomary.serving.engines import warm_up
    from idiomary.serving.process import Process
    from idiomary.serving.workers.turns import TakingTurns

    setup: Setup = segments.receive()
    start_logging(setup.name, setup.options.log_level)
    process = Process(setup.name, setup.options)
    directory = from_settings.directory(process, for_queries=True)
    directory.borrow = partial(_borrow, segments)
    engine = setup.make_engine(process, directory)
    started.set_result(TakingTurns(engine))
    process.follower.engines.append(engine)
    warm_up(setup.options.device)
    heap.freeze()
    segments.send(None)
    while True:
        with suppress(Exception):  # the server meets the same trouble, and reports it
            process.follower()
        time.sleep(_FOLLOW_SECONDS)


def _borrow(segments: Channel, kind: "type[Mapped]", name: str, when_whole: str) -> "Mapped":
    from idiomary.store.copies import read_descriptor

    segments.send((kind, name, when_whole))
    descriptor, stamp_or_error = segments.receive_descriptor(), segments.receive()
    if descriptor is None:
        raise stamp_or_error
    return read_descriptor(kind, descriptor, stamp_or_error)


def _accept(control: Channel, started: Future["Queries"]) -> None:
    for channel in control.accept():
        threading.Thread(target=_listen, args=[channel, started.result()], daemon=True).start()
    os._exit(0)


def _listen(channel: Channel, engine: "Queries") -> None:
    """Another thread answers, so that this one sees at once when the server cancels."""
    call = calls.Call()
    with closing(channel), ThreadPoolExecutor(1) as answering:
        with suppress(*GONE):
            while query := channel.receive():
                call = calls.Call(query.call_id, query.seconds)
                answering.submit(_answer, channel, engine, query, call)
        call.cancel()


def _answer(channel: Channel, engine: "Queries", query: Query, call: calls.Call) -> None:
    with suppress(OSError), deadlines.within(call), metrics.recording() as stages:
        try:
            channel.send(Reply(engine.answer(query.request), stages))
        except Exception as error:
            channel.send(Reply(public_error(error), stages))


if __name__ == "__main__":
    _live(*(Channel.inherited(int(descriptor)) for descriptor in sys.argv[1:]))
