"""The life of a serving process: start, report health, drain, stop.

A service is a module, named in the entry point group `idiomary.services`. Its docstring's first line is
its help, and it has two functions:

    def configure(parser: ArgumentParser) -> None:
        '''Add its flags. Each gets an environment variable, and `add_process_flags` are there already.'''

    def start(process: Process) -> None:
        '''Load what it needs, and hand its work to `process.mount` or `process.run_beside`.'''

`idiomary serve` alone starts the indexer, the searcher and, given `--http`, the portal on one `Process`.
"""

import logging
import signal
import time
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property

from idiomary.engine.interface import Queries
from idiomary.errors import InvalidRequest, NoIndex
from idiomary.rpc.channels import Peer
from idiomary.rpc.tls import Tls
from idiomary.serving import heap, metrics
from idiomary.serving.access import Tokens, tokens_of
from idiomary.serving.bugs import public_error
from idiomary.serving.engines import Follower
from idiomary.serving.logs import log, start_logging
from idiomary.serving.monitoring import monitoring
from idiomary.serving.server import Server
from idiomary.serving.settings import Address

_CHECK_SECONDS = 0.5


class Process:
    def __init__(self, name: str, options: Namespace) -> None:
        self.name, self.options = name, options
        self.cleanup = ExitStack()  # unwound after the drain
        self.engine: Queries | None = None  # the searcher's, if it runs in this process
        self.ready = False
        self.stopping = False  # once the drain has begun, a call with no end of its own should end
        self._checks: list[Callable[[], object]] = []
        self._beside: list[AbstractContextManager[object]] = []
        self._problem: str | None = None
        self._server: Server | None = None

    @cached_property
    def tokens(self) -> Tokens:
        """What users must show. Needs `add_tokens_flag`."""
        return tokens_of(self.options)

    @cached_property
    def service_tokens(self) -> Tokens:
        """What other services must show."""
        return Tokens(secret=self.options.service_token)

    @cached_property
    def tls(self) -> Tls | None:
        """What this process serves with."""
        options = self.options
        if options.tls_cert or options.tls_key:
            return Tls.load(options.tls_client_ca, options.tls_key, options.tls_cert)
        if options.tls_client_ca:
            raise InvalidRequest("--tls-client-ca needs --tls-cert and --tls-key")
        return None

    @cached_property
    def follower(self) -> Follower:
        """The process is ready only while the engines that are added to this can read their index."""
        self.ready_when(follower := Follower())
        return follower

    def peer(self, address: str) -> Peer:
        """An embedder or a matcher."""
        options = self.options
        tls = Tls.load(options.tls_ca, options.tls_key, options.tls_cert) if options.tls_ca else None
        return Peer(address, options.service_token, tls, options.timeout_seconds)

    def mount(self, service: str, handlers: object, tokens: Tokens) -> None:
        """Serve a gRPC service, once everything has started. Needs `add_server_flags`."""
        options = self.options
        if not (options.listen.is_loopback or tokens.required or options.tls_client_ca):
            flag = "--service-token" if tokens is self.service_tokens else "--tokens, --oidc-issuer"
            raise InvalidRequest(
                f"{options.listen} is not loopback, so callers must be authenticated; "
                f"give {flag} or --tls-client-ca"
            )
        working = options.threads * getattr(options, "batch", 1) * getattr(options, "processes", 1)
        self._server = self._server or Server(working + options.queue, options.timeout_seconds)
        self._server.add(service, handlers, tokens)

    def run_beside(self, work: AbstractContextManager[object]) -> None:
        """Enter `work` once everything has started, and leave it after the drain."""
        self._beside.append(work)

    def ready_when(self, check: Callable[[], object]) -> None:
        """`check` runs twice a second, and the process is not ready while it raises."""
        self._checks.append(check)

    def run(self, starts: Iterable[Callable[["Process"], None]]) -> None:
        """Serve until SIGTERM or SIGINT."""
        options = self.options
        start_logging(self.name, options.log_level)
        with self.cleanup:
            # This port opens first, so that a probe sees that a slowly starting process is alive.
            if options.metrics:
                address = self.cleanup.enter_context(monitoring(options.metrics, lambda: self.ready))
                log("monitoring", address=str(address))
            for start in starts:
                start(self)
            # Ray installs signal handlers too, so ours go in after it has started.
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, self._stop)
            heap.freeze()
            for work in self._beside:
                self.cleanup.enter_context(work)
            self._check()
            self._listen()
            while not self.stopping:
                time.sleep(_CHECK_SECONDS)
                self._check()
            log("draining")
            self._set_ready(False)
            time.sleep(options.drain_seconds)  # for load balancers to notice
        log("stopped")

    def _stop(self, *_: object) -> None:
        self.stopping = True

    def _listen(self) -> None:
        if not self._server:
            return
        options, tls = self.options, self.tls
        if not (tls or options.listen.is_loopback):
            log("tokens and code cross the network unencrypted; see --tls-cert", logging.WARNING)
        port = self._server.start(str(options.listen), tls)
        self.cleanup.callback(self._server.stop, options.grace_seconds)
        log("listening", address=str(Address(options.listen.host, port)), tls=bool(tls))

    def _check(self) -> None:
        problem = ""
        try:
            for check in self._checks:
                check()
        except Exception as error:
            problem = str(error) or repr(error)
            if problem != self._problem:
                log("not ready", logging.WARNING, reason=_reason(error))
        ready = not problem and not self.stopping
        if ready and not self.ready:
            log("ready")
        self._problem = problem
        self._set_ready(ready)

    def _set_ready(self, ready: bool) -> None:
        self.ready = ready
        metrics.READY.set(ready)
        if self._server:
            self._server.set_ready(ready)


def _reason(error: Exception) -> str:
    if isinstance(error, NoIndex):
        return f"waiting for the indexer to make the index at {error.args[0]}"
    return str(public_error(error))
