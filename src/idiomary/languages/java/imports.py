"""What a file's package and imports make of the names that it does not declare."""

from collections.abc import Mapping

from idiomary.languages.java.conventions import library_types
from idiomary.sast.graph import Import
from idiomary.sast.references import last_word

_MAX_WILDCARDS = 40  # a reference may list them all


class Imports:
    def __init__(self, package: str, neighbours: Mapping[str, str], length: int) -> None:
        """`neighbours` gives the packages of the source's classes that the file does not import by name."""
        self.package, self.is_named = package, False
        self.has_lombok = False
        self.types: dict[str, str] = {}
        self.members: dict[str, list[str]] = {}  # by name, the classes that a static import takes it from
        self.packages: list[str] = []  # those imported with `*`, and classes too
        self.classes: list[str] = []  # those imported with `static` and `*`
        self.statements: dict[str, Import] = {}  # for each name, one that could be pasted
        self._neighbours, self._length, self._library = neighbours, length, library_types()

    def add(self, name: str, *, is_static: bool, is_wildcard: bool) -> None:
        owner, _, word = name.rpartition(".")
        self.has_lombok |= name.partition(".")[0] == "lombok"
        if is_wildcard:
            (self.classes if is_static else self.packages).append(name)
        elif is_static:
            self.members.setdefault(word, []).append(owner)
        else:
            self.types[word] = name
        if not is_wildcard:
            self.note(name, f"static {name}" if is_static else name)

    def note(self, target: str, imported: str) -> None:
        """Remember what an example would have to import to use a name."""
        is_needed = imported and (self.is_named or not target.startswith(self.package + "."))
        statement = f"import {imported};" if is_needed else ""
        name = last_word(target)
        self.statements.setdefault(name, Import(name, target, statement, 0, self._length))

    def find_type(self, word: str) -> str:
        """The class that a word surely means, or ""."""
        if word not in self.types:
            self.types[word] = found = self._search(word)
            if found:
                self.note(found, "" if found == "java.lang." + word else found)
        return self.types[word]

    def _search(self, word: str) -> str:
        if word in self.members:
            return f"{self.members[word][0]}.{word}"
        if word in self._neighbours:
            return f"{self._neighbours[word] or self.package}.{word}"
        # The JDK's own source has all of its package in reach, whatever folder holds it.
        for package in ("java.lang", *self.packages, *self.classes, self.package):
            if self._library.get(f"{package}.{word}()", "").startswith("<class>"):
                return f"{package}.{word}"
        return ""

    def find_member(self, word: str, *, is_called: bool) -> list[str]:
        """The classes of which a static import surely brings a field or a method of this name."""
        if word not in self.members:
            for owner in self.classes:
                if (f"{owner}.{word}()" if is_called else f"{owner}.{word}") in self._library:
                    self.note(f"{owner}.{word}", f"static {owner}.{word}")
                    return [owner]
        return self.members.get(word, [])

    def unlisted(self, scopes: list[str]) -> list[str]:
        """Those of `packages` or `classes` of which the library's table cannot say what they lack."""
        return [each for each in scopes if not each.startswith("java.")][:_MAX_WILDCARDS]
