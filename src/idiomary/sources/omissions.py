"""Counts the code that a source holds and the index does not, so that `status` can say so."""

from collections import Counter
from collections.abc import Collection

from idiomary.sources.rules import FileRules

_SUFFIXES = {
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx hh hpp",
    "CUDA": "cu cuh",
    "Cython": "pxd pyx",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Fortran": "f f90",
    "Haskell": "hs",
    "Julia": "jl",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "Perl": "pl pm",
    "PHP": "php",
    "R": "r",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "shell": "bash sh",
    "SQL": "sql",
    "Swift": "swift",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str:
    """Return the programming language that a file's suffix suggests, or ""."""
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix.lower(), "") if dot else ""


def omissions(
    ignored: Collection[str], unsupported: Counter[str], rules: Collection[FileRules]
) -> dict[str, str]:
    """Return a note for each kind of omission. They name no file, since an ignored one may be private."""
    suffixes = tuple(suffix for each in rules for suffix in each.suffixes)
    files = sum(path.endswith(suffixes) for path in ignored)
    # Nearly every work tree has some tool's hidden cache, which would make this note say nothing.
    folders = sum(path.endswith("/") and not path[:-1].rpartition("/")[2].startswith(".") for path in ignored)
    notes = {}
    if parts := [_counted(n, noun) for n, noun in ((files, "source file"), (folders, "folder")) if n]:
        notes["(ignored)"] = f"{' and '.join(parts)}, by git's ignore rules"
    if unsupported:
        ranked = sorted(unsupported, key=lambda language: (-unsupported[language], language))
        languages = ", ".join(f"{unsupported[language]:,} {language}" for language in ranked)
        notes["(other languages)"] = f"{_counted(unsupported.total(), 'file')}: {languages}"
    return notes


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
