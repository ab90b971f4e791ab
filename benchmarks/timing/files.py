"""A corpus's source files, by their suffixes alone, so that the product has no say in what is measured."""

import os
from functools import cache
from pathlib import Path

SUFFIXES = {
    "python": (".py", ".ipynb"),
    "java": (".java",),
    "go": (".go",),
    "typescript": (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
}
LANGUAGE_OF = {suffix: language for language, suffixes in SUFFIXES.items() for suffix in suffixes}
MOSTLY = 0.9


@cache
def sources_in(folder: Path, language: str = "") -> list[Path]:
    """In the given language, or in any. The folder is walked only once."""
    if language:
        return [path for path in sources_in(folder) if path.suffix in SUFFIXES[language]]
    paths = (
        os.path.join(parent, name)  # noqa: PTH118, for speed
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(tuple(LANGUAGE_OF))
    )
    return [path for path in map(Path, sorted(paths)) if path.suffix and not path.is_symlink()]


@cache
def source_megabytes(folder: Path, language: str = "") -> float:
    return sum(map(size_of, sources_in(folder, language))) / 1e6


def is_python(corpus: Path) -> bool:
    """Whether its other languages are too little to matter."""
    return source_megabytes(corpus, "python") >= MOSTLY * source_megabytes(corpus)


@cache
def size_of(file: Path) -> int:
    return file.stat().st_size
