"""Write to a terminal or a pipe. Whatever comes from source code or a user is printed as text.

Rich is imported only for a terminal: it would add a tenth to the time of a piped search.
"""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, TextIO

from idiomary.engine.notation import notation_of
from idiomary.engine.wording import cite, counted, printable

if TYPE_CHECKING:
    from rich.console import Console

    from idiomary.engine.answers import Idiom, Place

_COLOURS = {
    "Keyword": "magenta",
    "Operator.Word": "magenta",
    "Literal.String": "green",
    "Literal.Number": "cyan",
}


class Styled(NamedTuple):
    plain: str
    style: str = ""  # as Rich spells styles
    link: str | None = None


def safe(text: str, style: str = "") -> Styled:
    return Styled(printable(text), style)


def say(*parts: str | Styled, stderr: bool = False) -> None:
    stream = sys.stderr if stderr else sys.stdout
    pieces = [safe(part) if isinstance(part, str) else part for part in parts]
    if not _is_terminal(stream):
        print("".join(piece.plain for piece in pieces), file=stream, flush=True)
        return
    from rich.style import Style
    from rich.text import Text

    _console(stream).print(
        Text.assemble(*((plain, Style.parse(style) + Style(link=link)) for plain, style, link in pieces))
    )


def complain(message: str) -> None:
    from idiomary.sources import redact

    for line in redact(message).splitlines():
        say(safe("idiomary: ", "bold red"), line, stderr=True)


class Notices(logging.Handler):
    """Prints what the engine logs about an upgrade. Whole lines suit a pipe, and go above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)["fields"]
        count = f": {fields['done']:,} of {counted(fields['total'], 'file')}" if "total" in fields else ""
        reason = f", since {fields['reason']}" if "reason" in fields else ""
        say(safe("idiomary: ", "dim"), f"{record.msg} at {fields['index']}{count}{reason}", stderr=True)


def place(where: "Place", style: str = "") -> Styled:
    link = where.url if where.url and printable(where.url) == where.url else None
    return Styled(printable(cite(where)), style, link)


def example(idiom: "Idiom") -> Iterator[Styled]:
    """An idiom's imports and code, with the shared pattern bold and the place's own names quiet."""
    for statement in idiom.imports:
        yield safe(f"{statement}\n", "dim")
    code = printable(idiom.code)
    shared = {position for span in idiom.shared for position in range(span.start, span.end)}
    lexer = notation_of(idiom.sources[0].language).lexer
    for start, word, colour in _coloured(code, lexer) if _is_terminal(sys.stdout) else [(0, code, "")]:
        for is_shared, run in groupby(range(start, start + len(word)), shared.__contains__):
            yield Styled("".join(code[each] for each in run), f"{'bold' if is_shared else 'dim'} {colour}")


@contextmanager
def progress_bar(label: str = "Opening") -> Iterator[Callable[[str, int, int], None] | None]:
    """Shows a label and a count while the block runs, if a person is watching."""
    if not _is_terminal(sys.stderr):
        yield None
        return
    from rich import progress

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed:,}/{task.total:,}"),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=_console(sys.stderr), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda step, done, total: bar.update(
            task, description=printable(step), completed=done, total=total
        )


def shows_styles() -> bool:
    return _is_terminal(sys.stdout)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() or bool(os.environ.get("FORCE_COLOR"))


@cache
def _console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=stream, soft_wrap=True, markup=False, highlight=False, emoji=False)


def _coloured(code: str, lexer: str) -> Iterator[tuple[int, str, str]]:
    from pygments.lexers import get_lexer_by_name

    for start, kind, word in get_lexer_by_name(lexer).get_tokens_unprocessed(code):
        colours = (colour for name, colour in _COLOURS.items() if str(kind).startswith(f"Token.{name}"))
        yield start, word, next(colours, "")
