"""Compare the speed of indexing each language with Python's.

python -m benchmarks.languages python=CORPUS go=CORPUS ... [--megabytes 3] [--seed 0]

Each folder of a corpus is one repository. A sample is drawn from the files that indexing would read there.
The time is this process's CPU time from those files' bytes to a segment, with the following of their imports
and without embeddings. The languages take turns batch by batch, so that a busy machine slows them alike.
Each file is timed once, since a second pass would find its words in caches.
"""

import argparse
import random
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from idiomary.engine.indexing.extraction import extract
from idiomary.languages import FILE_RULES
from idiomary.sources import Source, open_source
from idiomary.store.building import FileRecord
from idiomary.store.segment import Segment

MAX_SHARE = 0.1  # of a sample; a larger file would decide its figure


class File(NamedTuple):
    source: Source
    path: str
    data: bytes


def sample(sources: list[Source], language: str, size: float, seed: int) -> list[File]:
    listed = [(each, path) for each in sources for path in each.paths if each.language(path) == language]
    random.Random(seed).shuffle(listed)
    files, total = [], 0
    for source, path in listed:
        if total < size and len(data := source.read(path)) < size * MAX_SHARE:
            files.append(File(source, path, data))
            total += len(data)
    return files


def record(source: Source, path: str, data: bytes) -> FileRecord:
    module, targets = source.module(path), dict(source.import_targets(path, data))
    language, role = source.language(path), source.role(path)
    return FileRecord(source.name, path, module, 0, language=language, role=role, targets=targets)


def index(files: list[File]) -> Segment:
    return extract([(record(*file), file.data) for file in files])


def compare(samples: dict[str, list[File]], batches: int) -> None:
    for files in samples.values():
        index(files[:10])  # loads the grammar and the library's table
    seconds, nodes = dict.fromkeys(samples, 0.0), Counter[str]()
    for batch in range(batches):
        for language, files in samples.items():
            start = time.process_time()
            nodes[language] += len(index(files[batch::batches]).nodes)
            seconds[language] += time.process_time() - start
    sizes = {language: sum(len(file.data) for file in files) for language, files in samples.items()}
    speeds = {language: sizes[language] / seconds[language] for language in samples}
    for language, speed in speeds.items():
        print(
            f"{language:11} {speed / 1e6:.2f} MB a second, {speed / speeds['python']:.2f}x Python's; "
            f"{len(samples[language])} files, {1000 * nodes[language] / sizes[language]:.0f} nodes a kB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", metavar="LANGUAGE=CORPUS", help="one of them is for python")
    parser.add_argument("--megabytes", type=int, default=3, help="of each language; a batch has one")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    corpora = dict(each.split("=", 1) for each in arguments.corpora)
    with ExitStack() as stack:
        samples = {}
        for language, corpus in corpora.items():
            folders = sorted(each for each in Path(corpus).iterdir() if each.is_dir())
            sources = [stack.enter_context(open_source(folder, FILE_RULES)) for folder in folders]
            samples[language] = sample(sources, language, arguments.megabytes * 1e6, arguments.seed)
        compare(samples, batches=arguments.megabytes)


if __name__ == "__main__":
    main()
