"""Which library and which repository each component belongs to, and the names by which those go."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np
import pyarrow as pa

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array

_MIN_PART = 3  # letters
_MAX_SLASHES = 2  # a deeper import path, as in `host/owner/project/server`, ends in a part of its project
_REMEMBERED = 16  # projects; each takes a byte for every component


class Membership:
    def __init__(
        self, modules: pa.Array, owners: Array, repositories: Sequence[str], conventions: Conventions
    ) -> None:
        """For each component, its module, dictionary-encoded, and its repository's number or -1."""
        used = np.flatnonzero(np.bincount(of_component := modules.indices.to_numpy()))
        names = pa.array(map(conventions.library_of, modules.dictionary.take(used).to_pylist()), pa.string())
        encoded, of_module = names.dictionary_encode(), np.zeros(len(modules.dictionary), np.int32)
        of_module[used] = encoded.indices.to_numpy()
        self._libraries = of_module[of_component]
        held_libraries = np.flatnonzero(np.bincount(self._libraries[owners >= 0]))
        self.indexed = set(encoded.dictionary.take(held_libraries).to_pylist())
        self._numbers: dict[str, list[int]] = defaultdict(list)  # of the libraries within each
        self.exact: set[str] = set()  # the names that are whole, in lower case
        libraries, held = defaultdict(list), defaultdict(list)
        for number, library in enumerate(encoded.dictionary.to_pylist()):
            for name in _enclosing(library):
                self._numbers[name].append(number)
                libraries[name.lower()].append(number)
                self.exact.add(name.lower())
            if 0 < library.count("/") <= _MAX_SLASHES and not conventions.is_standard(library):
                libraries[library.rpartition("/")[2].lower()].append(number)
        for number in np.flatnonzero(np.bincount(owners + 1)[1:]).tolist():
            self.exact.add(name := repositories[number].lower())
            for part in {name, *(part for part in re.split(r"[-_./]", name) if len(part) >= _MIN_PART)}:
                held[part].append(number)
        self._known = {*libraries, *held}
        self.members = lru_cache(_REMEMBERED)(partial(_members, self._libraries, libraries, owners, held))

    def __contains__(self, name: str) -> bool:
        """Whether `members` knows a name: a whole one, or a part such as `jackson` of `jackson-databind`."""
        return name in self._known

    def in_libraries(self, names: Iterable[str]) -> Array:
        numbers = [number for name in names for number in self._numbers.get(name, [])]
        return np.isin(self._libraries, np.array(numbers, np.int32), kind="table")


def _members(
    libraries: Array,
    by_library: dict[str, list[int]],
    owners: Array,
    by_owner: dict[str, list[int]],
    name: str,
) -> Array:
    return np.asarray(np.isin(libraries, by_library.get(name, [])) | np.isin(owners, by_owner.get(name, [])))


def _enclosing(library: str) -> Iterator[str]:
    """`java.nio.file` lies in `java.nio`. A first part, such as `java` or `github.com`, is no project."""
    separator = "/" if "/" in library else "."
    paths = list(accumulate(library.split(separator), lambda path, part: f"{path}{separator}{part}"))
    return iter(paths[1:] or paths)
