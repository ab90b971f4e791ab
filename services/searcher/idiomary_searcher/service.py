"""The searcher: the public query API."""

from argparse import ArgumentParser
from functools import partial

import loky

from idiomary.engine.embedded import Engine
from idiomary.engine.executors.local import ThreadExecutor
from idiomary.idioms.guided.matcher import Matcher
from idiomary.serving.backends import from_settings
from idiomary.serving.backends.remote_matcher import RemoteMatcher
from idiomary.serving.engines import warm_up
from idiomary.serving.flags import add_segments_flag, add_server_flags, add_tokens_flag
from idiomary.serving.process import Process
from idiomary.serving.queueing import Queued
from idiomary.serving.settings import port, positive
from idiomary.serving.sharding.actors import find_owners
from idiomary.serving.sharding.matchers import ShardedMatcher
from idiomary.serving.sharding.owners import Owners
from idiomary.serving.status import Status
from idiomary.serving.workers.pool import Pool
from idiomary.serving.workers.wire import Setup
from idiomary.store.index import StoredIndex
from idiomary.store.sharding.segments import ShardedIndex
from idiomary_searcher.fallback import FallbackExecutor
from idiomary_searcher.handlers import Searcher
from idiomary_searcher.watching import WatchedExecutor


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50051, threads=4)
    add_tokens_flag(parser)
    from_settings.add_flags(parser)
    parser.add_argument("--matcher", metavar="HOST:PORT", help="the matchers; without it, match in process")
    add_segments_flag(parser)
    parser.add_argument("--owner-port", type=port, default=0, help="of each Ray node's owner; 0 takes any")
    cores = loky.cpu_count()  # which heeds a container's limit
    parser.add_argument("--processes", type=positive, default=cores, help="the most that answer queries")


def start(process: Process) -> None:
    options, directory = process.options, from_settings.directory(process, for_queries=True)
    if options.segments == "shared" and (ray := from_settings.executor(process)):
        owners = Owners(directory, partial(find_owners, ray, options.owner_port))
        directory = ShardedIndex(directory, process.cleanup.enter_context(owners))
    engine = _engine(process, directory)
    # Each process would need a connection of its own to Ray or to each matcher, and the GPU's embeddings.
    is_alone = options.ray or options.device != "cpu" or (options.segments == "shared" and options.matcher)
    processes = 1 if is_alone else options.processes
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
    options = process.options
    # A task opens the whole index, so on a sharded one only steps leave this process.
    ray = None if options.segments == "shared" else from_settings.executor(process)
    return Engine(
        directory,
        device=options.device,
        executor=WatchedExecutor(FallbackExecutor(ray) if ray else ThreadExecutor()),
        embedder=from_settings.embedder(process),
        matcher=_matcher(process, directory),
    )


def _matcher(process: Process, directory: StoredIndex) -> Matcher | None:
    options = process.options
    if not options.matcher:
        return None
    peer = process.peer(options.matcher)
    if options.segments == "shared":
        process.run_beside(matcher := ShardedMatcher(peer, directory))
        return matcher
    return RemoteMatcher(peer)
