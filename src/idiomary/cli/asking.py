"""The command `ask`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from idiomary.cli.notation import COMMENT
from idiomary.cli.options import FOUND, NOTHING, Commands, add_count, add_query, querying, report
from idiomary.cli.terminal import counted, example, place, safe, say

if TYPE_CHECKING:
    from idiomary.engine.answers import AskResponse, Match

_MAX_SIGNATURE = 160


def register(commands: Commands) -> None:
    parser = add_query(commands, "ask", ask)
    parser.add_argument("question", metavar="TEXT", nargs="+", help='such as "read a csv file in chunks"')
    add_count(parser, "APIs", 10)
    parser.add_argument(
        "--library", metavar="NAME", action="append", default=[], help="answer only with its APIs; repeatable"
    )


def ask(options: Namespace) -> int:
    """Find the APIs that do what a question says, each with an example."""
    question = " ".join(options.question)
    with querying(options) as (engine, filters):
        answer = engine.ask(question, k=options.k, libraries=options.library, **filters)
    report(options, answer, _show_matches)
    return FOUND if answer.matches else NOTHING


def _show_matches(answer: "AskResponse") -> None:
    if answer.note:
        say(answer.note, stderr=True)
    for rank, match in enumerate(answer.matches, 1):
        if rank > 1:
            say()
        _show_match(rank, match)


def _show_match(rank: int, match: "Match") -> None:
    """Headings are comments, as in `search`."""
    say(
        safe(f"{COMMENT} {rank}. {match.api}", "bold yellow"),
        safe(f", {counted(match.uses, 'use')}", "yellow"),
    )
    cut = " ..." if len(match.signature) > _MAX_SIGNATURE else ""
    for line in filter(None, [match.signature[:_MAX_SIGNATURE] + cut, match.summary]):
        say(f"{COMMENT} {line}")
    if match.source:
        say(safe(f"{COMMENT} defined at ", "blue"), place(match.source, "blue"))
    if match.idiom:
        say(safe(f"{COMMENT} used at ", "blue"), place(match.idiom.sources[0], "blue"))
        say(*example(match.idiom))
