"""The answer of `review`. A client loads this without NumPy."""

from dataclasses import dataclass

from idiomary.engine.places import FileProblem, Place

MAX_CHARACTERS = 4_000_000  # of one request


@dataclass(frozen=True)
class Finding:
    path: str
    line: int  # from 1; in a notebook, within the cell
    cell: int
    text: str  # that line, without its indentation
    function: str  # the last name of the function or class round it; empty in a module's own code
    api: str
    kind: str  # "keyword", "close", "check", "await", "call", "result", "override" or "super"
    step: str  # what is lacking, as code: `timeout=` or `.close()`
    message: str
    support: int  # the similar places that take the step
    total: int  # all similar places; copies count once, and the file's own copy not at all
    example: Place
    example_code: str


@dataclass(frozen=True)
class ReviewResponse:
    findings: list[Finding]
    files: int  # that were read
    silenced: int  # further findings, which a comment in the code silenced
    problems: list[FileProblem]
