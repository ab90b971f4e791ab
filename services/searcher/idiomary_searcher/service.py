"""The searcher: the public query API."""

from argparse import ArgumentParser

from idiomary.engine.embedded import Engine
from idiomary.engine.executor import InlineExecutor
from idiomary.rpc import backends
from idiomary.rpc.engines import warm_up
from idiomary.rpc.flags import add_server_flags, add_tokens_flag
from idiomary.rpc.matching import RemoteMatcher
from idiomary.rpc.process import Process
from idiomary.rpc.queueing import Queued
from idiomary.rpc.status import Status
from idiomary_searcher.fallback import FallbackExecutor
from idiomary_searcher.handlers import Searcher
from idiomary_searcher.watching import WatchedExecutor


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50051, threads=4)
    add_tokens_flag(parser)
    backends.add_flags(parser)
    parser.add_argument("--matcher", metavar="HOST:PORT", help="the matchers; without it, match in process")


def start(process: Process) -> None:
    options, ray = process.options, backends.executor(process)
    engine = Engine(
        backends.directory(process, for_queries=True),
        device=options.device,
        executor=WatchedExecutor(FallbackExecutor(ray) if ray else InlineExecutor()),
        embedder=backends.embedder(process),
        matcher=RemoteMatcher(process.peer(options.matcher)) if options.matcher else None,
    )
    process.engine = Queued(engine, threads=options.threads, queue=options.queue)
    process.mount("SearcherService", Searcher(process.engine), process.tokens)
    process.mount("StatusService", Status(process.engine), process.tokens)
    process.follower.engines.append(engine)
    warm_up(options.device)
