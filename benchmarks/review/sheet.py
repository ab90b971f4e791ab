"""A sheet of findings for a blind reading. It does not tell which system made each."""

import json
import random
from pathlib import Path

from idiomary.engine.answers import Finding
from idiomary.engine.requests import ReviewedFile

_DRAWN = 50  # for each system
_BEFORE, _AFTER, _MAX_WIDTH, _MAX_EXAMPLE = 10, 14, 150, 14
_INSTRUCTIONS = """\
A tool reviews code, and comments where the code lacks a step that nearly all similar places in the
organisation take. Below are its comments on real code. The line concerned is marked `>>`.

Judge each comment on its own, as the reviewer of a pull request that adds this code. Answer 1 if the comment
is worth a reviewer's time: it points to a likely bug, leak or risk, or to a departure from the project's
practice that you would ask the author to mend or explain. Answer 0 if it is noise: the step is plainly not
needed here, is taken in another way, or makes no difference that a reviewer would care about.

Answer with one JSON object that has every number, such as {"1": 0, "2": 1}.
"""


def write(path: Path, found: dict[str, list[tuple[ReviewedFile, Finding]]], rng: random.Random) -> None:
    """All findings are put in one random order, and each system gives its first, so that they share many."""
    items = {
        name: {(each.path, each.line, each.kind, each.step): (file, each) for file, each in own}
        for name, own in found.items()
    }
    order = sorted({key for own in items.values() for key in own})
    rng.shuffle(order)
    drawn = {name: [key for key in order if key in own][:_DRAWN] for name, own in items.items()}
    shown = sorted({key for keys in drawn.values() for key in keys})
    rng.shuffle(shown)
    entries = (next(own[key] for own in items.values() if key in own) for key in shown)
    path.write_text(_INSTRUCTIONS + "".join(_entry(number, *each) for number, each in enumerate(entries, 1)))
    numbers = {name: [str(shown.index(key) + 1) for key in keys] for name, keys in drawn.items()}
    path.with_suffix(".key").write_text(json.dumps(numbers))


def score(path: Path, marks: dict[str, int]) -> None:
    for name, numbers in json.loads(path.with_suffix(".key").read_text()).items():
        print(f"{name}: {sum(marks[each] for each in numbers)} of {len(numbers)} are worth a reviewer's time")


def _entry(number: int, file: ReviewedFile, finding: Finding) -> str:
    lines = list(enumerate(file.text.split("\n"), 1))[
        max(finding.line - 1 - _BEFORE, 0) : finding.line + _AFTER
    ]
    code = "\n".join(f"{'>>' if at == finding.line else '  '} {line[:_MAX_WIDTH]}" for at, line in lines)
    example = "\n".join(finding.example_code.split("\n")[:_MAX_EXAMPLE])
    where = f"{finding.example.repository}/{finding.example.path}"
    heading = f"## {number}. {finding.path}:{finding.line} {finding.function}"
    parts = (
        heading,
        finding.message,
        f"```\n{code}\n```",
        f"One that does, in {where}:",
        f"```\n{example}\n```",
    )
    return "".join(f"\n{part}\n" for part in parts)
