"""The commands `ask` and `context`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from idiomary.cli.options import FOUND, NOTHING, Commands, add_count, add_query, querying, report
from idiomary.cli.terminal import example, place, safe, say
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import clipped, counted

if TYPE_CHECKING:
    from idiomary.engine.answers import AskResponse, ContextResponse, Match


def register(commands: Commands) -> None:
    parser = add_query(commands, "ask", ask)
    parser.add_argument("question", metavar="TEXT", nargs="+", help='such as "read a csv file in chunks"')
    add_count(parser, "APIs", 10)
    parser.add_argument(
        "--library", metavar="NAME", action="append", default=[], help="answer only with its APIs; repeatable"
    )
    parser = add_query(commands, "context", context)
    parser.add_argument(
        "task", metavar="TASK", nargs="+", help='such as "write a plugin that adds a command"'
    )
    parser.add_argument(
        "--budget", metavar="N", type=int, default=2000, help="the most tokens to answer in (default: 2000)"
    )


def ask(options: Namespace) -> int:
    """Find the APIs that do what a question says, each with an example."""
    question = " ".join(options.question)
    with querying(options) as (engine, filters):
        answer = engine.ask(question, k=options.k, libraries=options.library, **filters)
    report(options, answer, _show_matches)
    return FOUND if answer.matches else NOTHING


def context(options: Namespace) -> int:
    """Gather code to adapt, APIs and examples for a task, as Markdown for a language model."""
    with querying(options) as (engine, filters):
        answer = engine.context(" ".join(options.task), budget=options.budget, **filters)
    report(options, answer, _show_context)
    return FOUND if answer.text else NOTHING


def _show_context(answer: "ContextResponse") -> None:
    if answer.note:
        say(answer.note, stderr=True)
    if answer.text:
        say(answer.text.removesuffix("\n"))


def _show_matches(answer: "AskResponse") -> None:
    if answer.note:
        say(answer.note, stderr=True)
    for rank, match in enumerate(answer.matches, 1):
        if rank > 1:
            say()
        _show_match(rank, match, notation_of(answer.language).comment)


def _show_match(rank: int, match: "Match", mark: str) -> None:
    """Headings are comments, as in `search`."""
    is_possible = match.possible_uses and not match.uses
    uses = counted(match.possible_uses, "possible use") if is_possible else counted(match.uses, "use")
    say(safe(f"{mark} {rank}. {match.api}", "bold yellow"), safe(f", {uses}", "yellow"))
    for line in filter(None, [clipped(match.signature), match.summary]):
        say(f"{mark} {line}")
    if match.source:
        say(safe(f"{mark} defined at ", "blue"), place(match.source, "blue"))
    if match.idiom:
        say(safe(f"{mark} used at ", "blue"), place(match.idiom.sources[0], "blue"))
        say(*example(match.idiom))
