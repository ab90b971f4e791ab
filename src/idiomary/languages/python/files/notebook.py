"""Joins a Jupyter notebook's code cells into one module."""

import json
import re
from typing import Any

from idiomary.errors import UnreadableFile
from idiomary.languages.python.files.ipython import UnfinishedCell, to_python
from idiomary.sources import Document, as_text, limits

# A notebook is mostly outputs, which are thrown away. docs/sources.md states the same figure.
MAX_NOTEBOOK_BYTES = 128 * limits.MIB

_PROSE = ("markdown", "raw", "heading", "html")
_PYTHON = re.compile(r"i?python|pyspark", re.IGNORECASE)
# Kernel names are free text, so only well-known ones count, and only where no language is given.
_OTHER_KERNEL = re.compile(r"ir$|julia|bash$|scala|octave|matlab|sparkr?kernel|\.net-")


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def decode_notebook(data: bytes) -> Document:
    """Read a notebook of nbformat 3 or 4. Each line keeps its place within its cell."""
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(f"is not a notebook: invalid JSON ({error})") from None
    _require_python(_field(notebook, "metadata"))

    texts: list[str] = []
    cells: list[tuple[int, int]] = []
    problems: list[str] = []
    line, size = 1, 0
    for number, cell in enumerate(_cells(notebook), 1):
        if (kind := _field(cell, "cell_type")) != "code":
            if kind not in _PROSE:
                problems.append(f"cell {number} left out: its type is unknown")
            continue
        source = _source(cell)
        if source is None:
            problems.append(f"cell {number} left out: its source is not text")
            continue
        size += len(source)
        if size > limits.MAX_FILE_BYTES:
            raise UnreadableFile(f"too large: over {limits.MAX_FILE_BYTES // limits.MIB} MiB of code")
        try:
            text = to_python(source)
        except UnfinishedCell as problem:
            problems.append(f"cell {number} left out: {problem}")
            continue
        if text.strip():
            texts.append(text)
            cells.append((number, line))
            line += text.count("\n")
    if len(problems) > 5:
        problems[5:] = [f"and {len(problems) - 5} more"]
    return Document("".join(texts), tuple(cells), "; ".join(problems))


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _require_python(metadata: Any) -> None:
    language = (
        _field(metadata, "kernelspec", "language")
        or _field(metadata, "language_info", "name")
        or _field(metadata, "language")
    )
    kernel = _field(metadata, "kernelspec", "name")
    if not language and isinstance(kernel, str) and _OTHER_KERNEL.match(kernel):
        language = kernel
    if isinstance(language, str) and language and not _PYTHON.match(language):
        raise UnreadableFile(f"is a notebook in {language[:40]!r}, not Python")


def _cells(notebook: Any) -> list[Any]:
    sheets = _field(notebook, "worksheets")  # nbformat 3
    groups = [_field(sheet, "cells") for sheet in (sheets if isinstance(sheets, list) else [notebook])]
    if not all(isinstance(group, list) for group in groups):
        raise UnreadableFile("is not a notebook: it has no list of cells")
    return [cell for group in groups for cell in group]


def _source(cell: dict[str, Any]) -> str | None:
    source = cell.get("source", cell.get("input", ""))
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    return as_text(source) if isinstance(source, str) else None
