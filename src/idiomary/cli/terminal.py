"""Write to a terminal or a pipe. Whatever comes from source code or a user is printed as text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from rich.console import Console
from rich.style import Style
from rich.text import Text

from idiomary.sources import redact

if TYPE_CHECKING:
    from idiomary.engine.answers import Idiom, Place

# Control characters, and the marks that reorder text. Each is replaced by one character, so spans stay right.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    "Keyword": "magenta",
    "Operator.Word": "magenta",
    "Literal.String": "green",
    "Literal.Number": "cyan",
}


@cache
def console(*, stderr: bool = False) -> Console:
    found = Console(stderr=stderr, soft_wrap=True, markup=False, highlight=False, emoji=False)
    if reconfigure := getattr(found.file, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    return found


def safe(text: str, style: str | Style = "") -> Text:
    return Text(_UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text), style)


def say(*parts: str | Text, stderr: bool = False) -> None:
    console(stderr=stderr).print(
        Text.assemble(*(safe(part) if isinstance(part, str) else part for part in parts))
    )


def complain(message: str) -> None:
    for line in redact(message).splitlines():
        say(safe("idiomary: ", "bold red"), line, stderr=True)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(where: "Place", style: str = "") -> Text:
    cell = f"cell {where.cell}:" if where.cell else ""
    text = f"{where.repository}/{where.path}:{cell}{where.line}".replace("\n", "\\n")
    link = where.url if where.url and not _UNSAFE.search(where.url) else None
    return safe(text, Style.parse(style) + Style(link=link))


def example(idiom: "Idiom") -> Text:
    """An idiom's imports and code, with the shared pattern bold and the place's own names quiet."""
    code = safe(idiom.code)
    if console().is_terminal:
        from pygments.lexers.python import PythonLexer

        for start, kind, word in PythonLexer().get_tokens_unprocessed(code.plain):
            colour = next(
                (colour for name, colour in _COLOURS.items() if str(kind).startswith(f"Token.{name}")), ""
            )
            code.stylize(f"dim {colour}", start, start + len(word))
        for span in idiom.shared:
            code.stylize("bold not dim", span.start, span.end)
    return Text("\n").join([*(safe(statement, "dim") for statement in idiom.imports), code])


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Shows a label and a count while the block runs, if a person is watching."""
    if not console(stderr=True).is_terminal:
        yield None
        return
    from rich import progress

    columns = (progress.SpinnerColumn(), progress.TextColumn("{task.description}", markup=False))
    counts = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, *counts, console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Opening", total=None)
        yield lambda label, done, total: bar.update(
            task, description=safe(label).plain, completed=done, total=total
        )
