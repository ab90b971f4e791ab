"""A searcher's connections to one owner, and what it knows of that owner's state."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from idiomary import __version__, deadlines
from idiomary.serving.channel import GONE, Channel
from idiomary.serving.logs import log
from idiomary.serving.sharding import connecting
from idiomary.serving.sharding.owner import HOLD
from idiomary.store.sharding.steps import Reference
from idiomary.store.storage.interface import Storage

_POLL_SECONDS = 0.05


class OwnerFailed(Exception):
    """Another owner should be asked."""


class Link:
    def __init__(self, address: connecting.OwnerAddress, storage: Storage) -> None:
        self.address, self._greeting = address, pickle.dumps((__version__, storage))
        self.is_up = True
        self.held: set[str] = set()
        self._idle: list[Channel] = []

    def is_still_up(self) -> bool:
        return self.is_up

    def hold(self, wanted: Sequence[Reference]) -> None:
        """This is also the probe: an owner answers it at once, whatever else it is doing."""
        end = time.monotonic() + connecting.SILENT_SECONDS
        try:
            with self.asking(HOLD, list(wanted)) as reply:
                self.held = reply(lambda: time.monotonic() < end)
        except OwnerFailed as failure:
            self._lose(failure)
            return
        if not self.is_up:
            log("owner up", owner=self.address.name)
        self.is_up = True

    @contextmanager
    def asking(self, kind: str, content: object) -> Iterator[Callable[[Callable[[], bool]], Any]]:
        """Send a message, and give a function that waits for its result as long as a condition holds."""
        is_answered = False

        def reply(is_worth_waiting: Callable[[], bool]) -> Any:
            nonlocal is_answered
            with self._noticing():
                while not channel.is_readable(_POLL_SECONDS):
                    deadlines.check()
                    if not is_worth_waiting():
                        raise TimeoutError("it does not answer")
                result, problem = channel.receive()
            is_answered = True
            if problem:
                raise OwnerFailed(problem)
            return result

        with self._noticing():
            channel = self._channel()
        try:
            with self._noticing():
                channel.send((kind, content))
            yield reply
        finally:
            if is_answered:
                self._idle.append(channel)
            else:
                channel.close()

    def _channel(self) -> Channel:
        try:
            return self._idle.pop()
        except IndexError:
            channel = connecting.connect(self.address)
            channel.send(self._greeting)
            return channel

    @contextmanager
    def _noticing(self) -> Iterator[None]:
        try:
            yield
        except GONE as error:
            self._lose(error)
            raise OwnerFailed(repr(error)) from error

    def _lose(self, reason: Exception) -> None:
        if self.is_up:
            log("owner down", logging.WARNING, owner=self.address.name, reason=repr(reason))
        self.is_up, self._idle = False, []
