"""Measure `review` on some indexed repositories, with the matcher and with plain label overlap in its place.

Deleted steps: a usual step (see `deletions`) is deleted from a real use, and the whole file is reviewed
against the index, which still holds its untouched copy. It is a hit if a finding names that step at that
line. At most three uses of one step are drawn. Nothing is left out for being in a test, or for having a
result that is passed on, though `review` is quiet there by design. Each file is also reviewed as
new code, so that its copy cannot show what was removed. Python only.

Untouched code: random files, less generated and vendored ones, are reviewed as they are. `--sheet` writes 50
of the matcher's findings and 50 of label overlap's, shuffled and unmarked, for a blind reading, and the key
beside it. `--marks` scores the reader's answers.

Speed: random files of 450 to 550 lines, each timed on its first review, in a process warmed by other files.
The peer is `rg -n`, merely listing one call's lines in the corpus.

    python -m benchmarks.review INDEX REPOSITORY... [--corpus FOLDER] [--sheet FILE]
"""

import argparse
import ast
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

import idiomary
from benchmarks.review import deletions, sheet
from benchmarks.review.overlap import by_label_overlap
from benchmarks.timing.processes import run
from idiomary.engine.answers import Finding
from idiomary.engine.requests import ReviewedFile
from idiomary.engine.review.answering import findings_in
from idiomary.engine.review.reading import earlier_of, segment_of
from idiomary.engine.review.similar import Ranker, nearest_calls
from idiomary.store.corpus import Corpus

_PER_STEP = 3
_WARM_UP, _TIMED = 20, 30  # files


class Timed:
    """A ranker that adds up its own processor time."""

    def __init__(self, rank: Ranker) -> None:
        self._rank, self.seconds = rank, 0.0

    def __call__(self, *arguments):
        start = time.process_time()
        found = self._rank(*arguments)
        self.seconds += time.process_time() - start
        return found


def files_of(corpus: Corpus, repositories: list[str]) -> list[ReviewedFile]:
    conventions, found = corpus.language.conventions, []
    for segment, owner in zip(corpus.segments, corpus.owners, strict=True):
        numbers = [corpus.snapshot.repositories.index(name) for name in repositories]
        for file in np.flatnonzero(np.isin(owner, numbers) & (segment.files["nodes"] > 0)).tolist():
            path = f"{segment.text('repository', file)}/{segment.text('path', file)}"
            if not (conventions.generated.search(path) or conventions.vendored.search(path)):
                text, module = segment.source(file).decode(), segment.text("module", file)
                found.append(ReviewedFile(path, text, module, import_targets=segment.targets(file)))
    return sorted(found, key=lambda file: file.path)


def reviewed(
    corpus: Corpus,
    files: list[ReviewedFile],
    rankers: dict[str, Timed],
    all_steps: bool,
    *,
    as_new: bool = False,
) -> dict[str, list[list[Finding]]]:
    """By each ranker, the findings of each file."""
    pieces = [segment_of(file, file.text, corpus) for file in files]
    earlier = [] if as_new else [earlier_of(*each, corpus) for each in zip(files, pieces, strict=True)]
    return {
        name: [
            [finding for finding, _ in found]
            for found in findings_in(corpus, pieces, rank, earlier, all_steps=all_steps)
        ]
        for name, rank in rankers.items()
    }


def damaged(
    files: list[ReviewedFile], rng: random.Random
) -> Iterator[tuple[ReviewedFile, deletions.Deletion, float]]:
    uses = [deletions.uses_in(file.text) for file in files]
    usual, drawn = deletions.usual(uses), Counter()
    cases = [
        (file, each) for file, own in zip(files, uses, strict=True) for use in own for each in use.deletions
    ]
    cases = sorted((case for case in cases if case[1][:3] in usual), key=lambda case: (case[0].path, case[1]))
    by_step = defaultdict(list)
    for file, deletion in rng.sample(cases, len(cases)):
        drawn[deletion[:3]] += 1
        if drawn[deletion[:3]] <= _PER_STEP:
            by_step[deletion[:3]].append((file, deletion))
    chosen = [case for each in by_step.values() for case in each]
    for file, deletion in rng.sample(chosen, len(chosen)):
        try:
            ast.parse(text := deletion.applied(file.text))
        except SyntaxError:
            continue
        yield replace(file, text=text), deletion, usual[deletion[:3]]


def measure_deletions(corpus, files, rankers, options, rng) -> None:
    cases = list(
        islice(damaged(rng.sample(files, min(len(files), options.surveyed)), rng), options.deletions)
    )
    edited = [file for file, _, _ in cases]
    as_new = reviewed(corpus, edited, rankers, options.all_steps, as_new=True)
    results = reviewed(corpus, edited, rankers, options.all_steps) | {
        f"{name}, as new code": as_new[name] for name in rankers
    }
    for name, by_file in results.items():
        hits, totals = Counter(), Counter()
        for (file, deletion, share), found in zip(cases, by_file, strict=True):
            where = "in tests" if corpus.language.conventions.tests.search(file.path) else "outside tests"
            totals.update(
                groups := ["all", where, "taken by 90%" if share >= 0.9 else "by fewer", deletion.kind]
            )
            wanted = deletion.line, deletion.kind
            if any((each.line, each.kind) == wanted and deletion.name in each.step for each in found):
                hits.update(groups)
            elif options.verbose:
                print(f"{name} missed {file.path}:{deletion.line}", *deletion[:3], f"{share:.2f}")
        shares = (f"{group} {hits[group]} of {count}" for group, count in totals.most_common())
        print(f"{name}: {hits['all'] / len(cases):.0%} of deleted steps reported: {', '.join(shares)}")


def measure_untouched(corpus, files, rankers, options, rng) -> None:
    chosen, taken = [], Counter()
    for file in rng.sample(files, len(files)):
        if taken[repository := file.path.partition("/")[0]] < options.lines:
            taken[repository] += file.text.count("\n")
            chosen.append(file)
    found, lines = {}, taken.total()
    for name, by_file in reviewed(corpus, chosen, rankers, options.all_steps).items():
        found[name] = [(file, each) for file, own in zip(chosen, by_file, strict=True) for each in own]
        for _, each in found[name] if options.verbose else ():
            print(f"{name}: {each.path}:{each.line}: {each.message} {each.text}")
        count = len(found[name])
        print(f"{name}: {count} findings in {lines:,} lines, or {1000 * count / lines:.2f} in 1,000")
    if options.sheet:
        sheet.write(options.sheet, found, rng)


def measure_speed(engine, files, options, rng) -> None:
    fitting = [file for file in files if 450 <= file.text.count("\n") <= 550]
    ours, peers = [], []
    for number, file in enumerate(rng.sample(fitting, min(len(fitting), _WARM_UP + _TIMED))):
        start, processor = time.perf_counter(), time.process_time()
        engine.review([file])
        if number >= _WARM_UP:
            ours.append((time.perf_counter() - start, time.process_time() - processor))
            if number % 5 == 0:
                peers.append(run("rg", "--no-config", "-n", "-F", "-g", "*.py", "json.load(", options.corpus))
    wall, rg = median(each for each, _ in ours), median(each.seconds for each in peers)
    print(f"a 500-line file: median {1000 * wall:.0f} ms, {wall / rg:.2f}x rg ({1000 * rg:.0f} ms);", end=" ")
    print(
        f"slowest {max(ours)[0] / rg:.2f}x; processor time {1000 * median(each for _, each in ours):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("repositories", nargs="*", help="those that nothing was tuned on")
    parser.add_argument("--language", default="python")
    parser.add_argument("--corpus", type=Path, help="the folder that was indexed; with it, speed is measured")
    parser.add_argument("--deletions", type=int, default=300)
    parser.add_argument("--surveyed", type=int, default=7000, help="files in which usual steps are sought")
    parser.add_argument("--verbose", action="store_true", help="list the findings, and the steps missed")
    parser.add_argument("--lines", type=int, default=150_000, help="of untouched code, in each repository")
    parser.add_argument("--sheet", type=Path)
    parser.add_argument("--marks", type=Path, help="the answers to --sheet; nothing else is measured")
    parser.add_argument(
        "--no-overlap", action="store_true", help="measure only the matcher, which is quicker"
    )
    parser.add_argument("--all-steps", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.marks:
        sheet.score(options.sheet, json.loads(options.marks.read_text()))
        return
    engine = idiomary.open(options.index)
    corpus = engine.corpus(language=options.language)
    files = files_of(corpus, options.repositories)
    engine.review([ReviewedFile("a.py", "import torch\nopen(path)\ntorch.load(path)")])  # loads the kernels
    rankers = {
        "matcher": Timed(partial(nearest_calls, engine.guide)),
        "label overlap": Timed(by_label_overlap),
    }
    if options.no_overlap:
        del rankers["label overlap"]
    if options.corpus:
        measure_speed(engine, files, options, random.Random(options.seed))
    if options.lines:
        measure_untouched(corpus, files, rankers, options, random.Random(options.seed))
    if options.deletions and options.language == "python":
        measure_deletions(corpus, files, rankers, options, random.Random(options.seed))
    print(
        "processor time spent ranking:",
        ", ".join(f"{name} {each.seconds:.1f} s" for name, each in rankers.items()),
    )


if __name__ == "__main__":
    main()
