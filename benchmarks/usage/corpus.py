"""A corpus is a folder that holds one folder for each repository."""

import ast
import warnings
from pathlib import Path


def repositories(corpus: Path) -> list[Path]:
    return sorted(path for path in corpus.iterdir() if path.is_dir() and not path.name.startswith("."))


def source_files(corpus: Path, pattern: str = "*.py") -> list[Path]:
    return sorted(path for folder in repositories(corpus) for path in folder.rglob(pattern) if path.is_file())


def parse(source: str | bytes) -> ast.Module:
    """The source's tree, which is empty if this interpreter cannot read it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            return ast.Module([], [])
