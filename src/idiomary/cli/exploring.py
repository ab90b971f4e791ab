"""The commands that need no API name: `like` and `mine`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from idiomary.cli.options import FOUND, NOTHING, Commands, add_count, add_query, querying, report
from idiomary.cli.searching import show_idiom
from idiomary.cli.terminal import place, safe, say
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import fit_of
from idiomary.errors import InvalidRequest, UnreadableFile

if TYPE_CHECKING:
    from idiomary.engine.answers import LikeResponse, MineResponse

_MAX_BYTES = 1 << 24


def register(commands: Commands) -> None:
    parser = add_query(commands, "like", like)
    parser.add_argument("file", metavar="FILE", help="a few lines of code, or - for standard input")
    add_count(parser, "places", 5)
    add_count(add_query(commands, "mine", mine), "idioms", 20)


def like(options: Namespace) -> int:
    """Find code like a snippet, and show what others usually add to it."""
    from idiomary.languages import DEFAULT, FILE_RULES

    rules = FILE_RULES.claimant(options.file)
    try:
        with sys.stdin.buffer if options.file == "-" else Path(options.file).open("rb") as file:
            document = (rules or DEFAULT.files).decode(options.file, file.read(_MAX_BYTES))
    except (OSError, UnreadableFile) as error:
        raise InvalidRequest(f"cannot read {options.file}: {getattr(error, 'strerror', error)}") from error
    if document.note:
        say(safe(f"{options.file}: {document.note}", "yellow"), stderr=True)
    options.language = options.language or (rules.language if rules else "")
    with querying(options) as (engine, filters):
        answer = engine.like(document.text, k=options.k, **filters)
    report(options, answer, _show_like)
    return FOUND if answer.places else NOTHING


def mine(options: Namespace) -> int:
    """Show the top idioms of the whole index, or of some repositories."""
    with querying(options) as (engine, filters):
        answer = engine.mine(k=options.k, **filters)
    report(options, answer, _show_mined)
    return FOUND if answer.idioms else NOTHING


def _show_like(answer: "LikeResponse") -> None:
    if answer.notice:
        say(safe(answer.notice, "yellow"), stderr=True)
    if not answer.places:
        say("Nothing here is like it.", stderr=True)
        return
    mark = notation_of(answer.language).comment
    say(safe(f"{mark} Places like it", "bold"))
    for similar in answer.places:
        say(safe(f"\n{mark} ", "blue"), place(similar.place, "blue"), safe(f"  {fit_of(similar)}", "yellow"))
        say(similar.code)
    if answer.findings:
        say(safe(f"\n{mark} What it lacks", "bold"))
    for finding in answer.findings:
        say(safe(f"\n{mark} Line {finding.line}: {finding.message}", "yellow"))
        say(safe(f"{mark} ", "blue"), place(finding.example, "blue"))
        say(finding.example_code)
    if answer.additions:
        say(safe(f"\n{mark} What others add", "bold"))
    for rank, idiom in enumerate(answer.additions, 1):
        show_idiom(rank, idiom)


def _show_mined(answer: "MineResponse") -> None:
    if not answer.idioms:
        say("No pattern recurs here.", stderr=True)
    for rank, mined in enumerate(answer.idioms, 1):
        show_idiom(rank, mined.idiom, mined.total_units, mined.api)
