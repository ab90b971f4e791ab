"""Gives each file the dotted name that it is imported by."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from idiomary.languages.python.files.installed import DISTRIBUTIONS, SITE_PACKAGES, holds_distributions
from idiomary.sources import Project, Root

_WHEEL_DATA = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")


class ModuleNames(Project):
    """Names the Python files of one source."""

    def __init__(self, name: str, root: Root, paths: Collection[str]) -> None:
        paths = set(map(source_of, paths))
        self._installed = _is_installed(root)
        self._package = () if self._installed else _root_package(name, root, paths)
        self._packages = {
            path.removesuffix("/__init__.py") for path in paths if path.endswith("/__init__.py")
        }

    def module(self, path: str) -> str:
        *folders, file = (_WHEEL_DATA.sub("", path) if self._installed else path).split("/")
        parts = [*self._importable(folders), file.rpartition(".")[0] or file]
        if file.endswith(".pyi"):  # By PEP 561, `shop-stubs` describes `shop`.
            parts[0] = parts[0].removesuffix("-stubs")
        if len(parts) > 1 and parts[-1] == "__init__":
            parts.pop()
        return ".".join(map(identifier, parts))

    def _importable(self, folders: list[str]) -> list[str]:
        for depth, name in enumerate(folders):
            if name in SITE_PACKAGES:
                return folders[depth + 1 :]
        if self._installed or self._package:
            return [*self._package, *folders]
        start = None
        for depth, name in enumerate(folders):
            if "/".join(folders[: depth + 1]) in self._packages:
                return folders[depth if start is None else start :]
            if name == "src":
                start = depth + 1
        return folders[start:]


def source_of(path: str) -> str:
    """Return the path of the file that a stub describes. Any other path stays as it is."""
    return path.removesuffix("i") if path.endswith(".pyi") else path


def _is_installed(root: Root) -> bool:
    """Whether imports start at the root, as they do in a wheel."""
    return (
        root.archive in DISTRIBUTIONS
        or holds_distributions(root.entries)
        or (root.folder is not None and is_import_root(root.folder))
    )


def _root_package(name: str, root: Root, paths: Collection[str]) -> tuple[str, ...]:
    """Return the name of the package that the root is, or nothing."""
    if root.folder and not root.stands_alone and (package := enclosing_package(root.folder)):
        return package
    return (name,) if "__init__.py" in paths else ()


def enclosing_package(folder: Path) -> tuple[str, ...]:
    """Return the name of the package that a folder on disk is or lies in, or nothing."""
    package: tuple[str, ...] = ()
    for ancestor in (folder, *folder.parents):
        if is_import_root(ancestor):
            return folder.relative_to(ancestor).parts
        if ancestor.name and _holds(ancestor, "__init__.py"):
            package = folder.relative_to(ancestor.parent).parts
        # No import reaches through a project's top folder, or through a name that cannot be written.
        if _holds(ancestor, ".git", "pyproject.toml") or not ancestor.name.isidentifier():
            break
    return package


def is_import_root(folder: Path) -> bool:
    """Whether a folder is one that goes on `sys.path`: a site-packages, or a project's src."""
    return folder.name in SITE_PACKAGES or (
        folder.name == "src"
        and _holds(folder.parent, "pyproject.toml", "setup.py", "setup.cfg")
        and not _holds(folder, "__init__.py")
    )


def _holds(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def identifier(name: str) -> str:
    if name.isidentifier():
        return name
    name = "".join(char if f"_{char}".isidentifier() else "_" for char in name)
    return name if name.isidentifier() else f"_{name}"
