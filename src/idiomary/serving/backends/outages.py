"""A circuit breaker, so that queries do not wait for a backend that they can do without."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from idiomary.errors import StorageError, Unavailable
from idiomary.rpc import failures
from idiomary.serving import metrics
from idiomary.serving.bugs import public_error
from idiomary.serving.logs import log
from idiomary.store.catalog import CatalogIncomplete

_PROBE_SECONDS = 1  # between one probe and the next
# A good probe is trusted for only this long, because the next one may hang rather than fail.
_TRUST_SECONDS = 5
# A backend is avoided for this long after work fails, since it can pass the probe and still be too slow.
_REST_SECONDS = 10


class Breaker:
    """Probes a backend in the background while it is entered, and reports its state in the metrics."""

    def __init__(self, backend: str, probe: Callable[[], object]) -> None:
        """`probe` raises if the backend is down."""
        self._backend, self._probe = backend, probe
        self._trusted_until = self._resting_until = 0.0
        self._is_reported = False
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        metrics.BACKEND_UP.labels(self._backend).set_function(self.is_up)
        threading.Thread(target=self._watch, name=self._backend, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def is_up(self) -> bool:
        return self._resting_until <= time.monotonic() < self._trusted_until

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """The block uses the backend. While that is down, `Unavailable` is raised in its place."""
        if not self.is_up():
            raise Unavailable(f"{self._backend} is down")
        try:
            yield
        except CatalogIncomplete:  # the server did answer
            raise
        except (Unavailable, StorageError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            self._report(error)
            raise

    def _watch(self) -> None:
        while not self._closed.is_set():
            try:
                self._probe()
                self._trusted_until = time.monotonic() + _TRUST_SECONDS
            except Exception as error:
                self._trusted_until = 0
                self._report(error)
            if self._is_reported and self.is_up():
                self._is_reported = False
                log("backend up", backend=self._backend)
            self._closed.wait(_PROBE_SECONDS)

    def _report(self, error: Exception) -> None:
        if not (self._is_reported or self._closed.is_set()):
            self._is_reported = True
            reason = failures.message_of(public_error(error))
            log("backend down", logging.WARNING, backend=self._backend, reason=reason)
