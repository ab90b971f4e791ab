"""Recognises virtual environments and the folders that packages are installed in."""

import re
from collections.abc import Collection, Iterable

SITE_PACKAGES = ("site-packages", "dist-packages")
DISTRIBUTIONS = (".whl", ".egg")

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*t?|Lib")


def holds_distributions(entries: Iterable[str]) -> bool:
    return any(name.endswith(".dist-info") for name in entries)


def is_environment(entries: Collection[str]) -> bool:
    return "pyvenv.cfg" in entries or "conda-meta" in entries


def is_site_packages(folder: str, entries: Collection[str]) -> bool:
    parent, _, name = folder.rpartition("/")
    return name in SITE_PACKAGES and (
        "README.txt" in entries  # A fresh interpreter's site-packages holds nothing else.
        or holds_distributions(entries)
        or _INTERPRETER.fullmatch(parent.rpartition("/")[2]) is not None
    )
