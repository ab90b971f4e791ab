"""The embedder: runs the model for the indexer and the searcher."""

from argparse import ArgumentParser

from idiomary.neural.comparison import open_device
from idiomary.serving.backends import from_settings
from idiomary.serving.flags import add_batch_flag, add_server_flags
from idiomary.serving.process import Process
from idiomary_embedder.handlers import Embedder


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50053, threads=1)
    add_batch_flag(parser)


def start(process: Process) -> None:
    options = process.options
    open_device(options.device)  # so that a missing GPU stops the start
    embedder = Embedder(
        from_settings.directory(process), options.device, options.threads, options.queue, options.batch
    )
    process.mount("EmbedderService", embedder, process.service_tokens)
    process.ready_when(embedder.refresh)
