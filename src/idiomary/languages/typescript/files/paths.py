"""Paths and specifiers as text. A *stem* is a path without its suffix: `a.js` and `a.d.ts` share one."""

import posixpath
import re
from collections.abc import Iterator

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")

_SUFFIX = re.compile(r"(\.d\.[cm]?ts|\.[cm]?[jt]s|\.[jt]sx)$")
_UNSAFE = re.compile(r"[^\w@/.$~#-]|\.(?=\.|$)|^\.")  # A reference gives brackets and the like a meaning.


def stem_of(path: str) -> str:
    return _SUFFIX.sub("", path)


def is_typescript_source(path: str) -> bool:
    return path.endswith(TYPESCRIPT) and not path.endswith(DECLARATIONS)


def joined(folder: str, path: str) -> str:
    """The top folder is the empty path."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def below(folder: str, path: str) -> str:
    return path[len(folder) + 1 :] if folder else path


def folders_above(path: str) -> Iterator[str]:
    """The nearest first."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def as_name(text: str) -> str:
    return _UNSAFE.sub("_", text)


def package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def module_of(specifier: str) -> str:
    """The module that a specifier names, if nothing is known of its package."""
    specifier = specifier.removeprefix("node:").removeprefix("npm:").lstrip("./") or "index"
    package = package_of(specifier)
    return as_name(package + stem_of(specifier[len(package) :]).removesuffix("/index"))
