"""The matcher: compares queries with the embeddings of every call site."""

from argparse import ArgumentParser

from idiomary.neural.comparison import open_device
from idiomary.serving.backends import from_settings
from idiomary.serving.flags import add_batch_flag, add_segments_flag, add_server_flags
from idiomary.serving.process import Process
from idiomary_matcher.handlers import Matcher


def configure(parser: ArgumentParser) -> None:
    add_server_flags(parser, port=50054, threads=1)
    add_batch_flag(parser)
    add_segments_flag(parser)


def start(process: Process) -> None:
    options = process.options
    device = open_device(options.device)
    matcher = Matcher(from_settings.directory(process), device, options.threads, options.queue, options.batch)
    process.mount("MatcherService", matcher, process.service_tokens)
    process.ready_when(matcher.stand_by if options.segments == "shared" else matcher.refresh)
