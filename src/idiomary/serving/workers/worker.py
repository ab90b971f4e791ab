"""One worker, as its server sees it.

The server keeps a channel to the worker for each query that may be under way. It cancels a query by closing
its half of the channel, and then still waits for the reply, so that abandoned work counts until it stops.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
from collections import deque
from contextlib import closing, suppress
from typing import Any

from idiomary.engine.requests import Answer, Request
from idiomary.errors import IdiomaryError
from idiomary.rpc import calls
from idiomary.serving import metrics
from idiomary.serving.bugs import public_error
from idiomary.serving.channel import GONE, Channel
from idiomary.serving.logs import log
from idiomary.serving.workers.wire import Query, Reply, Setup
from idiomary.store.copies import Mapped, descriptor_of
from idiomary.store.index import StoredIndex

_STOP_SECONDS = 30  # a worker that is still silent this long after a deadline hangs, and is killed


class WorkerLost(Exception):
    """The worker ended before it answered."""


class Worker:
    def __init__(self, setup: Setup, directory: StoredIndex) -> None:
        """It starts in the background."""
        self.has_started = self.has_ended = self._is_stopped = False
        self._directory, self._idle = directory, deque[Channel]()
        (control, their_control), (segments, their_segments) = socket.socketpair(), socket.socketpair()
        with their_control, their_segments:
            theirs = their_control.fileno(), their_segments.fileno()
            # -P keeps the working directory, which may hold indexed code, off the import path.
            command = [sys.executable, "-P", "-m", __package__, *map(str, theirs)]
            environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            self._child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=theirs, env=environment
            )
        self._control = Channel(control)
        threading.Thread(target=self._attend, args=[setup, Channel(segments)], daemon=True).start()

    def answer(self, request: Request[Answer]) -> Answer:
        reply = self._exchange(request, calls.current())
        for stage, seconds in reply.stages:
            metrics.STAGE_SECONDS.labels(stage).observe(seconds)
        if isinstance(reply.outcome, IdiomaryError):
            raise reply.outcome
        answer: Answer = reply.outcome
        return answer

    def stop(self) -> None:
        """A worker holds nothing that must be saved."""
        self._is_stopped = True
        self._child.kill()
        self._child.wait()

    def _exchange(self, request: Request[Any], call: calls.Call) -> Reply:
        channel, seconds, reply = None, call.remaining(), None
        try:
            channel = self._channel()
            channel.socket.settimeout(None if seconds is None else seconds + _STOP_SECONDS)
            channel.send(Query(request, call.id, seconds))
            with call.cancelling(channel.stop_sending):
                reply = Reply(*channel.receive())
            return reply
        except GONE as error:
            self._child.kill()
            raise WorkerLost from error
        finally:
            if channel and reply and not call.cancelled:
                self._idle.append(channel)
            elif channel:
                channel.close()

    def _channel(self) -> Channel:
        with suppress(IndexError):
            return self._idle.pop()
        return self._control.open()

    def _attend(self, setup: Setup, segments: Channel) -> None:
        """Lend the worker files for as long as it lives. It asks for None to say that it is ready."""
        with suppress(*GONE), closing(segments):
            segments.send(setup)
            while True:
                if wanted := segments.receive():
                    self._lend(segments, *wanted)
                else:
                    self.has_started = True
                    log("worker ready", pid=self._child.pid)
        self.has_ended = True
        self._child.kill()
        status = self._child.wait()
        if not self._is_stopped:
            log("worker ended", logging.WARNING, pid=self._child.pid, status=status)
        with suppress(IndexError):
            self._control.close()
            while True:
                self._idle.pop().close()

    def _lend(self, segments: Channel, kind: type[Mapped], name: str, when_whole: str) -> None:
        """Send a descriptor of the server's copy and then its stamp, or none and then an error."""
        with suppress(IdiomaryError):
            self._directory.snapshot()  # which holds on to the copy, so that no second one is made
        try:
            copy = self._directory.open_file(kind, name, when_whole)
        except Exception as error:
            segments.send_descriptors()
            segments.send(public_error(error))
        else:
            segments.send_descriptors(descriptor_of(copy))
            segments.send(copy.stamp)
