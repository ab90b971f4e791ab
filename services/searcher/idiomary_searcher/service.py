"""The searcher: the public query API."""

from argparse import ArgumentParser

import loky

from idiomary.engine.embedded import Engine
from idiomary.engine.executors.local import InlineExecutor
from idiomary.serving.backends import from_settings
from idiomary.serving.backends.remote_matcher import RemoteMatcher
from idiomary.serving.engines import warm_up
from idiomary.serving.flags import add_server_flags, add_tokens_flag
from idiomary.serving.process import Process
from idiomary.serving.queueing import Queued
from idiomary.serving.settings import positive
from idiomary.serving.status import Status
from idiomary.serving.workers.pool import Pool
from idiomary.serving.workers.wire import Setup
from idiomary.store.index import StoredIndex
from idiomary_searcher.fallback import FallbackExecutor
from idiomary_searcher.handlers import Searcher
from idiomary_searcher.watching import WatchedExecutor


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50051, threads=4)
    add_tokens_flag(parser)
    from_settings.add_flags(parser)
    parser.add_argument("--matcher", metavar="HOST:PORT", help="the matchers; without it, match in process")
    cores = loky.cpu_count()  # which heeds a container's limit
    parser.add_argument("--processes", type=positive, default=cores, help="the most that answer queries")


def start(process: Process) -> None:
    options, directory = process.options, from_settings.directory(process, for_queries=True)
    engine = _engine(process, directory)
    # Each process would need a connection of its own to Ray, and a copy of the embeddings on the GPU.
    processes = 1 if options.ray or options.device != "cpu" else options.processes
    pool = Pool(engine, directory, Setup(process.name, options, _engine), processes)
    process.cleanup.callback(pool.close)
    queued = process.engine = Queued(pool, threads=options.threads, queue=options.queue)
    process.ready_when(lambda: queued.grow_to(options.threads * (1 + len(pool.ready))))
    process.mount("SearcherService", Searcher(queued), process.tokens)
    process.mount("StatusService", Status(queued), process.tokens)
    process.follower.engines.append(engine)
    warm_up(options.device)


def _engine(process: Process, directory: StoredIndex) -> Engine:
    """Each worker calls this too."""
    options, ray = process.options, from_settings.executor(process)
    return Engine(
        directory,
        device=options.device,
        executor=WatchedExecutor(FallbackExecutor(ray) if ray else InlineExecutor()),
        embedder=from_settings.embedder(process),
        matcher=RemoteMatcher(process.peer(options.matcher)) if options.matcher else None,
    )
