"""The indexer: the only writer of the index."""

import logging
import ssl
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from idiomary.engine.embedded import Engine
from idiomary.errors import IdiomaryError, InvalidRequest
from idiomary.rpc.v1.indexer_pb2 import SyncRepositoriesRequest
from idiomary.serving.access import MIN_TOKEN_LENGTH
from idiomary.serving.backends import from_settings
from idiomary.serving.flags import add_server_flags, add_tokens_flag
from idiomary.serving.logs import log
from idiomary.serving.process import Process
from idiomary.serving.settings import address, seconds
from idiomary.serving.status import Status
from idiomary.sources.tokens import host_tokens
from idiomary.store.storage.folder import JOURNAL
from idiomary_indexer.changes import Changes
from idiomary_indexer.handlers import Indexer
from idiomary_indexer.journal import Journal
from idiomary_indexer.operations import Operations
from idiomary_indexer.pushes import Push
from idiomary_indexer.reach import Reach, forbid_redirects
from idiomary_indexer.registry import Registry
from idiomary_indexer.webhook import PATH, receiving


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50052, threads=4)
    add_tokens_flag(parser)
    from_settings.add_flags(parser)
    add = parser.add_argument
    add("--root", type=Path, action="append", metavar="DIR", help="a folder to read sources in; repeatable")
    add("--git-host", action="append", metavar="HOST[:PORT]", help="a host to fetch from; repeatable")
    add("--repositories", type=Path, metavar="FILE", help="the declared list of repositories")
    add("--sync-seconds", type=seconds, default=0, help="read all repositories again this often; 0 is never")
    add("--webhook", type=address, metavar="HOST:PORT", help=f"receive code hosts' pushes here, at {PATH}")
    add("--webhook-secret", action="append", metavar="SECRET", help="what they must sign with; repeatable")
    add(
        "--state", type=Path, metavar="DIR", help="where operations are kept (default: in the index's folder)"
    )


def start(process: Process) -> None:
    options, directory = process.options, from_settings.directory(process)
    engine = Engine(
        directory,
        device=options.device,
        executor=from_settings.executor(process),
        embedder=from_settings.embedder(process),
    )
    journal = Journal(options.state or directory.storage.root / JOURNAL)
    reach = Reach(options.root or [], options.git_host or [])
    registry = Registry(engine, reach, journal, options.repositories)
    changes = Changes(engine, directory, reach, registry)
    operations = Operations(journal, changes.perform, options.queue)
    handlers = Indexer(operations, changes, reach, registry, lambda: process.stopping)
    process.mount("IndexerService", handlers, process.tokens)
    process.mount("StatusService", Status(engine), process.tokens)
    process.follower.engines.append(engine)

    forbid_redirects()
    registry.declared()  # so that a bad list stops the start
    host_tokens()  # and likewise bad tokens
    changes.make_index()  # the other services are ready only once there is an index
    process.run_beside(operations.running(options.grace_seconds))
    if options.webhook:
        process.run_beside(_webhook(process, registry, operations))
    if options.repositories or options.webhook:  # Pushes may have been missed while it was down.
        _sync(operations)
    if options.sync_seconds:
        process.run_beside(_syncing(operations, options.sync_seconds))


def _webhook(process: Process, registry: Registry, operations: Operations) -> AbstractContextManager[None]:
    def accept(push: Push) -> str:
        names = registry.pushed_to(push.path, is_default_branch=push.is_default_branch)
        return operations.sync_pushed(names).call.id if names else ""

    options, tls = process.options, None
    if min(map(len, options.webhook_secret or [""])) < MIN_TOKEN_LENGTH:
        raise InvalidRequest(
            f"--webhook needs a --webhook-secret of {MIN_TOKEN_LENGTH} characters; try `openssl rand -hex 32`"
        )
    if process.tls:  # Code hosts have no client certificate to show.
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(options.tls_cert, options.tls_key)
    return receiving(options.webhook, options.webhook_secret, tls, accept)


@contextmanager
def _syncing(operations: Operations, interval: float) -> Iterator[None]:
    def keep_syncing() -> None:
        while not stopped.wait(interval):
            _sync(operations)

    stopped = threading.Event()
    threading.Thread(target=keep_syncing, name="syncing").start()
    try:
        yield
    finally:
        stopped.set()


def _sync(operations: Operations) -> None:
    try:
        operations.submit(SyncRepositoriesRequest(), caller="")
    except IdiomaryError as error:
        log("sync skipped", logging.WARNING, reason=str(error))
