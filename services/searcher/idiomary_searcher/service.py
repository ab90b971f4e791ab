"""The searcher: the public query API."""

from argparse import ArgumentParser

from idiomary.engine.embedded import Engine
from idiomary.engine.executors.local import InlineExecutor
from idiomary.serving.backends import from_settings
from idiomary.serving.backends.remote_matcher import RemoteMatcher
from idiomary.serving.engines import warm_up
from idiomary.serving.flags import add_server_flags, add_tokens_flag
from idiomary.serving.process import Process
from idiomary.serving.queueing import Queued
from idiomary.serving.status import Status
from idiomary_searcher.fallback import FallbackExecutor
from idiomary_searcher.handlers import Searcher
from idiomary_searcher.watching import WatchedExecutor


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50051, threads=4)
    add_tokens_flag(parser)
    from_settings.add_flags(parser)
    parser.add_argument("--matcher", metavar="HOST:PORT", help="the matchers; without it, match in process")


def start(process: Process) -> None:
    options, ray = process.options, from_settings.executor(process)
    engine = Engine(
        from_settings.directory(process, for_queries=True),
        device=options.device,
        executor=WatchedExecutor(FallbackExecutor(ray) if ray else InlineExecutor()),
        embedder=from_settings.embedder(process),
        matcher=RemoteMatcher(process.peer(options.matcher)) if options.matcher else None,
    )
    process.engine = Queued(engine, threads=options.threads, queue=options.queue)
    process.mount("SearcherService", Searcher(process.engine), process.tokens)
    process.mount("StatusService", Status(process.engine), process.tokens)
    process.follower.engines.append(engine)
    warm_up(options.device)
