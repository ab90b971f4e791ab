"""The command `show`."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from idiomary.cli.options import FOUND, NOTHING, Commands, add_query, querying, report
from idiomary.cli.searching import listed_apis
from idiomary.cli.terminal import place, safe, say
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import counted

if TYPE_CHECKING:
    from idiomary.engine.answers import Definition, Member, ShowResponse


def register(commands: Commands) -> None:
    parser = add_query(commands, "show", show)
    parser.add_argument("api", metavar="API", help="a function, class, method, variable or module")
    parser.add_argument(
        "--lines", metavar="N", type=int, default=100, help="the most lines of source to show (default: 100)"
    )


def show(options: Namespace) -> int:
    """Show an API's definition: its signature, documentation, bases, members, fields and source."""
    with querying(options, compiles=False) as (engine, filters):
        answer = engine.show(options.api, **filters)
    report(options, answer, partial(_show_definitions, lines=max(options.lines, 0)))
    return FOUND if answer.definitions else NOTHING


def _show_definitions(answer: "ShowResponse", lines: int) -> None:
    if answer.note:
        near = answer.api.suggestions
        say(answer.note + (f" Did you mean {listed_apis(near)}?" if near else ""), stderr=True)
    if others := dict.fromkeys([*answer.related, *(each.name for each in answer.api.alternatives)]):
        say(safe(f"See also {', '.join(others)}.", "dim"), stderr=True)
    for number, definition in enumerate(answer.definitions):
        if number:
            say()
        _show_definition(definition, lines)


def _show_definition(definition: "Definition", lines: int) -> None:
    """All but the source is in comments, as in `search`."""
    mark = notation_of(definition.place.language).comment
    say(safe(f"{mark} {definition.api}", "bold yellow"), safe(f", {definition.kind}", "yellow"))
    say(safe(f"{mark} ", "blue"), place(definition.place, "blue"))
    if definition.kind != "variable":
        _comment(mark, definition.signature, "bold")
    if definition.bases:
        _comment(mark, f"Bases: {', '.join(definition.bases)}")
    if definition.documentation:
        _comment(mark, f"\n{definition.documentation}")
    _list(mark, "Fields", definition.fields)
    _list(mark, "Members", definition.members)
    source = definition.source.split("\n") if definition.source else []
    if source[:lines]:
        say("\n" + "\n".join(source[:lines]))
    if source[lines:]:
        say(safe(f"{mark} ... and {counted(len(source) - lines, 'more line')}; --lines shows them.", "dim"))


def _list(mark: str, heading: str, members: list["Member"]) -> None:
    if members:
        _comment(mark, f"\n{heading}:", "bold")
    for member in members:
        say(f"{mark}   {member.signature}", safe(f"  {member.summary}".rstrip(), "dim"))


def _comment(mark: str, text: str, style: str = "") -> None:
    for line in text.split("\n") if text else []:
        say(safe(f"{mark} {line}".rstrip(), style))
