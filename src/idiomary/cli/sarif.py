"""Write a review as SARIF 2.1.0, which code hosts show beside the lines of a pull request."""

import json
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from idiomary import __version__
from idiomary.engine.answers import FileProblem, Finding, ReviewResponse

_RULES = {
    "keyword": "A usual keyword argument is not passed",
    "close": "A result that is usually closed is not",
    "check": "A result that is usually checked is not",
    "await": "A result that is usually awaited is not",
    "call": "A call that usually goes with this one is missing",
    "result": "A result that is nearly always used is thrown away",
    "override": "A method that subclasses usually define is missing",
    "super": "An override does not call the inherited method, as others do",
}


def to_sarif(answer: ReviewResponse) -> str:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in _RULES.items()]
    invocation = {
        "executionSuccessful": bool(answer.files or not answer.problems),
        "toolExecutionNotifications": list(map(_notification, answer.problems)),
    }
    run = {
        "tool": {"driver": {"name": "Idiomary", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": list(map(_result, answer.findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding) -> dict[str, Any]:
    example = finding.example
    where = example.url or f"{example.repository}/{example.path}:{example.line}"
    # SARIF counts the lines of a file, and a notebook's are not those of its cells.
    cell = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    text = f"{cell}{finding.message} One is {where}\n\n{finding.example_code}".strip()
    return {
        "ruleId": finding.kind,
        "level": "warning",
        "message": {"text": _escaped(text)},
        "locations": [_location(finding.path, 1 if finding.cell else finding.line)],
        "properties": {name: getattr(finding, name) for name in ("api", "step", "support", "total")},
    }


def _notification(problem: FileProblem) -> dict[str, Any]:
    message = {"text": _escaped(problem.reason)}
    return {"level": "warning", "message": message, "locations": [_location(problem.path, 1)]}


def _location(path: str, line: int) -> dict[str, Any]:
    uri = ("file://" if PurePosixPath(path).is_absolute() else "") + quote(path)
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}


def _escaped(text: str) -> str:
    """In a message, brackets would make a link, and braces a placeholder."""
    return text.translate(str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"}))
