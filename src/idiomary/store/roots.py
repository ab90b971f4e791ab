"""Which file an import reaches, which depends on where the importing file is.

An *import root* is a folder of one repository from which module names are counted. A top-level name is
*contested* if several roots hold it, as when two services each have a package `app`. A reference that starts
with such a name is *qualified* by the root that its file would look in: `app@3f9c.wire.connect`. A reference
to a script's neighbour, or to a package by way of the folders above its root, gets that module's own name.

All this is decided when a query needs it, from the visible files alone. So no file's analysis depends on
another file, and a hidden repository changes no name. In a language without import roots, no name varies.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple

import numpy as np

from idiomary.languages import Language
from idiomary.sast.graph import Array
from idiomary.sast.references import last_word
from idiomary.sast.references import root as head_of
from idiomary.sources import Role
from idiomary.store.arrays import concatenate, positions, take
from idiomary.store.segment import FILE, Segment, name_hash

_QUALIFIER = re.compile(r"@([0-9a-f]{16})")
# A name with which a reference starts. A generic's brackets hold further references.
DOTTED_NAME = re.compile(r"(?<![\w.<])(\w+)[\w.]*")


class Module(NamedTuple):
    segment: Segment
    file: int
    root: int  # a hash of its repository and its import root
    role: int

    def text(self, name: str) -> str:
        return str(self.segment.text(name, self.file))

    @property
    def is_wrapper(self) -> bool:
        """Whether it imports its own bare name, which then must mean something else."""
        name = self.text("module")
        return last_word(name) != head_of(name) and last_word(name) in self.text("imported").split()


class Table(NamedTuple):
    """The readable files of a scope, in the order of their names' hashes."""

    files: Array  # their records
    positions: Array  # of their segments
    numbers: Array  # in those
    owners: Array


class Route(NamedTuple):
    """References that begin with one dotted name mean another."""

    written: str
    meant: str


def plain(name: str) -> str:
    """A name without its qualifier."""
    return _QUALIFIER.sub("", name) if "@" in name else name


def qualifier(name: str) -> int | None:
    match = _QUALIFIER.search(name)
    return int(match[1], 16) if match else None


class Roots:
    """Modules are found by hash, and each table is made when first needed, so a scope opens at once."""

    def __init__(self, segments: Sequence[Segment], owners: Sequence[Array], language: Language) -> None:
        self._segments, self._owners, self.conventions = segments, owners, language.conventions
        self.exist = language.files.has_import_roots
        self._varies: dict[str, bool] = {}
        self._held: dict[str, list[Module]] = {}
        self._routes: dict[tuple[str, int], list[Route]] = {}

    def named(self, module: str) -> list[Module]:
        """The modules of this name, in every root."""
        wanted, names = name_hash(module), self._names.data
        first = bisect_left(names, wanted)
        return self._at(range(first, bisect_right(names, wanted, first)))

    def ending_in(self, word: str) -> list[Module]:
        return self._at(np.flatnonzero(self._stems == name_hash(word)))

    @cached_property
    def top_level(self) -> list[Module]:
        return self._at(np.flatnonzero(self._names == self._files["top"]))

    def module_names(self) -> set[str]:
        return {module.text("module") for module in self._at(np.unique(self._names, return_index=True)[1])}

    @cached_property
    def contested(self) -> set[int]:
        """The hashes of those names."""
        if not self.exist:
            return set()
        tops, roots = self._files["top"], self._files["root"]
        _, first, name_of_file = np.unique(tops, return_index=True, return_inverse=True)
        return set(np.unique(tops[roots != roots[first][name_of_file]]).tolist())

    def varies(self, head: str) -> bool:
        """Whether what a name with this first word means may depend on its file."""
        if not self.exist:
            return False
        if head not in self._varies:
            is_ours = name_hash(head) in self.contested or name_hash(head) in self._neighbours
            is_ours = is_ours or head in self.long_names
            self._varies[head] = is_ours and not self.conventions.is_known_library(head)
        return self._varies[head]

    def is_relative(self, reference: str) -> bool:
        """Whether what a reference means may depend on its file."""
        heads = DOTTED_NAME.findall(reference) if "[" in reference else [head_of(reference)]
        return any(map(self.varies, heads))

    def reach(self, reference: str, segment: Segment, file: int) -> str:
        """What a reference means in a file. It means the same in all files with that `folder` hash."""
        return DOTTED_NAME.sub(
            lambda name: self._reach(name[0], segment, file) if self.varies(name[1]) else name[0], reference
        )

    def routes(self, start: str, segment: Segment, file: int) -> list[Route]:
        """For the names in a file that have these first two words. The first that fits a name is taken."""
        key = start, segment.files["folder"].item(file)
        if key not in self._routes:
            self._routes[key] = list(self._find_routes(start, _module(segment, file)))
        return self._routes[key]

    def _reach(self, name: str, segment: Segment, file: int) -> str:
        for written, meant in self.routes(".".join(name.split(".")[:2]).rstrip("."), segment, file):
            if f"{name}.".startswith(f"{written}."):
                return meant + name[len(written) :]
        return name

    def qualified(self, name: str, root: int) -> str:
        """A module's name, as it is known in one root."""
        head = head_of(name)
        if name_hash(head) not in self.contested or self.conventions.is_known_library(head):
            return name
        return f"{head}@{root:016x}{name[len(head) :]}"

    @cached_property
    def long_names(self) -> dict[str, list[tuple[str, Module]]]:
        """Top-level modules as they are imported from above their root, as in `src.shop`, by first word.

        No file says whether a folder above a package is a namespace package, so both names reach it.
        """
        found = defaultdict(list)
        for module in self._at(np.flatnonzero((self._names == self._files["top"]) & self._files["nested"])):
            name = module.text("module")
            for folder in reversed(module.text("root").split("/")):
                if not folder.isidentifier():
                    break
                name = f"{folder}.{name}"
                if not self.conventions.is_known_library(folder):
                    found[folder].append((name, module))
        return dict(found)

    def _find_routes(self, start: str, importer: Module) -> Iterator[Route]:
        """In order: a script's own folder, its repository's roots, and the folders above the script."""
        head, name, root = head_of(start), importer.text("module"), importer.root
        is_own = head == head_of(name)
        above = [] if is_own else reversed(_parents(name))
        folders = list(takewhile(lambda folder: not self._in_root(folder, root), above))
        if folders and self._has_script(folders[0], start, root):
            yield Route(head, self.qualified(f"{folders[0]}.{head}", root))
        repository = importer.text("repository")
        holders = [each for each in self._holders(head) if each.text("repository") == repository]
        if not any(self._in_root(head, each.root) for each in holders):  # A package hides a bare folder.
            yield from self._by_long_name(start, importer)
        if is_own or self._in_root(head, root) or self._in_root(start, root):
            yield Route(head, self.qualified(head, root))
        elif holders:
            yield Route(head, self._nearest(head, holders, importer))
        else:
            for folder in folders:
                if self._has_script(folder, start, root) or self._has_folder(folder, start, root):
                    yield Route(head, self.qualified(f"{folder}.{head}", root))

    def _by_long_name(self, start: str, importer: Module) -> Iterator[Route]:
        found = defaultdict(list)
        for name, module in self.long_names.get(head_of(start), ()):
            if f"{name}.".startswith(f"{start}.") and module.text("repository") == importer.text(
                "repository"
            ):
                found[name].append(module)
        for name, modules in sorted(found.items(), reverse=True):
            yield Route(name, self._nearest(modules[0].text("module"), modules, importer))

    def _holders(self, head: str) -> list[Module]:
        """One module from each root that holds a top-level name."""
        if head not in self._held:
            files = self._files
            rows = np.flatnonzero((files["top"] == name_hash(head)) & (files["role"] != Role.SCRIPT))
            self._held[head] = self._at(rows[np.unique(files["root"][rows], return_index=True)[1]])
        return self._held[head]

    def _nearest(self, name: str, modules: list[Module], importer: Module) -> str:
        """Qualify a name by the root closest to the importer. If several are as close, it means them all."""
        folders = importer.text("path").split("/")[:-1]

        def closeness(module: Module) -> tuple[int, bool]:
            root = module.text("root").split("/") if module.text("root") else []
            shared = sum(takewhile(bool, map(str.__eq__, root, folders)))
            return shared, shared == len(root)

        ranks = {module.root: closeness(module) for module in modules}
        best = max(ranks.values())
        closest = [root for root, rank in ranks.items() if rank == best]
        return self.qualified(name, closest[0]) if len(closest) == 1 else name

    def _has_script(self, folder: str, start: str, root: int) -> bool:
        """Whether a folder has a module that fits, and not just one that is named after a library."""
        head, name = head_of(start), f"{folder}.{start}"
        for module in self._in_root(f"{folder}.{head}", root):
            if module.role != Role.SCRIPT and not module.is_wrapper:
                outline = module.segment.outline(module.file)
                has_word = any(
                    name in table for table in (outline.functions, outline.classes, outline.values)
                )
                if start == head or has_word or outline.stars or self._in_root(name, root):
                    return True
        return False

    def _has_folder(self, folder: str, start: str, root: int) -> bool:
        """The same for a namespace package, which must hold the second word."""
        name, loose = f"{folder}.{start}", self._loose_folders
        is_there = "." in start and (root, f"{folder}.{head_of(start)}") in loose
        return is_there and ((root, name) in loose or bool(self._in_root(name, root)))

    def _in_root(self, name: str, root: int) -> list[Module]:
        return [module for module in self.named(name) if module.root == root]

    @cached_property
    def is_loose(self) -> Array:
        """For each row of `table`, whether the module's folder is neither a root nor a package."""
        files = self._files
        in_package = positions(np.sort(self._names ^ files["root"]), files["parent"] ^ files["root"]) >= 0
        return np.asarray(~in_package & (self._names != files["top"]))

    @cached_property
    def _loose(self) -> Array:
        return np.flatnonzero(self.is_loose)

    @cached_property
    def _loose_folders(self) -> set[tuple[int, str]]:
        """The roots and dotted names of their folders, and of the folders above those."""
        rows = self._loose[np.unique(self._files["folder"][self._loose], return_index=True)[1]]
        return {
            (module.root, folder) for module in self._at(rows) for folder in _parents(module.text("module"))
        }

    @cached_property
    def _neighbours(self) -> set[int]:
        """The hashes of the words by which a script may import what lies near it."""
        folders = {folder.rpartition(".")[2] for _, folder in self._loose_folders if "." in folder}
        return {*self._files["stem"][self._loose].tolist(), *map(name_hash, folders)}

    @cached_property
    def table(self) -> Table:
        parts = [Table(np.empty(0, FILE), *np.empty((3, 0), int))]
        for position, (segment, owner) in enumerate(zip(self._segments, self._owners, strict=True)):
            if len(files := np.flatnonzero((owner >= 0) & (segment.files["nodes"] > 0))):
                parts.append(
                    Table(take(segment.files, files), np.full(len(files), position), files, owner[files])
                )
        records, *others = zip(*parts, strict=True)
        order = np.argsort((joined := concatenate(records))["module"])
        return Table(take(joined, order), *(np.concatenate(each)[order] for each in others))

    @property
    def _files(self) -> Array:
        return self.table.files

    @cached_property
    def _names(self) -> Array:
        return self._files["module"].copy()

    @cached_property
    def _stems(self) -> Array:
        return self._files["stem"].copy()

    def _at(self, rows: Iterable[int]) -> list[Module]:
        table = self.table
        return [_module(self._segments[table.positions[row]], int(table.numbers[row])) for row in rows]


def _parents(name: str) -> list[str]:
    """The outermost first."""
    return list(accumulate(name.split(".")[:-1], "{}.{}".format))


def _module(segment: Segment, file: int) -> Module:
    record = segment.files[file]
    return Module(segment, file, int(record["root"]), int(record["role"]))
