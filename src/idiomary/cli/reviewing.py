"""The command `review`. It exits with 0 if nothing is lacking, 1 for findings and 2 for an error."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from idiomary.cli.options import FAILED, Commands, add_query, querying, report
from idiomary.cli.terminal import place, safe, say
from idiomary.engine.wording import counted
from idiomary.errors import InvalidRequest

if TYPE_CHECKING:
    from idiomary.cli.changes import Change
    from idiomary.engine.answers import FileProblem, ReviewResponse

_CLEAN, _LACKING = 0, 1
_BATCH = 1_000_000  # characters; a few seconds of a server's time


def register(commands: Commands) -> None:
    parser = add_query(commands, "review", review)
    parser.add_argument(
        "paths", metavar="PATH", nargs="*",
        help="files or folders (default: this folder), or - for a unified diff on standard input",
    )  # fmt: skip
    parser.add_argument(
        "--against", metavar="REF", help="report only what has changed since this git branch, tag or commit"
    )
    parser.add_argument(
        "--all-steps", action="store_true", help="also report usual steps whose lack may well be meant"
    )
    parser.add_argument("--sarif", action="store_true", help="print the answer as SARIF 2.1.0")
    parser.add_argument("--exit-zero", action="store_true", help="exit with 0 even if there are findings")


def review(options: Namespace) -> int:
    """Report the steps that your code lacks, and that nearly all similar places take."""
    from idiomary.cli import changes
    from idiomary.engine.answers import ReviewResponse

    if options.json and options.sarif:
        raise InvalidRequest("give --json or --sarif, not both")
    problems: list[FileProblem] = []
    if "-" not in options.paths:
        wanted = changes.in_paths(options.paths or ["."], options.against, problems)
    elif options.against or len(options.paths) > 1:
        raise InvalidRequest("a diff on standard input cannot be combined with paths or --against")
    else:
        wanted = changes.in_diff(sys.stdin.buffer.read(), problems)
    with querying(options) as (engine, filters):
        parts = [
            engine.review(
                [file for file, _ in batch],
                diff="".join(diff for _, diff in batch),
                all_steps=options.all_steps,
                **filters,
            )
            for batch in _batches(wanted)
        ]
    answer = ReviewResponse(
        [finding for part in parts for finding in part.findings],
        sum(part.files for part in parts),
        sum(part.silenced for part in parts),
        problems + [problem for part in parts for problem in part.problems],
    )
    if options.sarif:
        from idiomary.cli.sarif import to_sarif

        print(to_sarif(answer), flush=True)
    else:
        report(options, answer, _show)
    if answer.problems and not answer.files:  # or a broken set-up would pass for clean code
        return FAILED
    return _LACKING if answer.findings and not options.exit_zero else _CLEAN


def _batches(changes: Iterable["Change"]) -> Iterator[list["Change"]]:
    """At least one, so that a missing index is an error even when nothing has changed."""
    batch: list[Change] = []
    size = 0
    for change in changes:
        if batch and size + change.size > _BATCH:
            yield batch
            batch, size = [], 0
        batch.append(change)
        size += change.size
    yield batch


def _show(answer: "ReviewResponse") -> None:
    for finding in answer.findings:
        cell = f"cell {finding.cell}:" if finding.cell else ""
        say(safe(f"{finding.path}:{cell}{finding.line}".replace("\n", "\\n"), "bold"), f": {finding.message}")
        say(f"    {finding.text}")
        say(safe("  as at ", "dim"), place(finding.example, "blue"))
        for line in finding.example_code.splitlines():
            say(safe(f"    {line}", "green"))
        say()
    for problem in answer.problems:
        verdict = "Read in part" if problem.partly_read else "Not reviewed"
        say(safe(f"{verdict}: {problem.path}: {problem.reason}", "yellow"), stderr=True)
    silenced = f"; {answer.silenced:,} silenced" if answer.silenced else ""
    summary = f"{counted(len(answer.findings), 'finding')} in {counted(answer.files, 'file')}{silenced}."
    say(safe(summary, "dim"), stderr=True)
