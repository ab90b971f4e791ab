"""Write Java's `library.tsv`: the signatures of the JDK's public classes, and nothing of their documentation.

Usage: java_types.py JDK JAR...

The table was made from JDK 25 and the jars of JUnit 4.13, JUnit Jupiter 5.9, Hamcrest 2.2, Mockito 2.23 and
SLF4J 1.7. Tests import these with `*`, and only a list can say which of them supplies a name.

The JDK's classes are read from its `lib/ct.sym`, which holds only what its modules export. Use a JDK from 22
on, since an older one leaves its own release out. Chapter 4 of the Java Virtual Machine Specification gives
the format.
"""

import re
import struct
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from idiomary.languages import java
from idiomary.languages.java.resolution import OBJECT, OBJECT_METHODS, array_of, declare_interface
from idiomary.sast.graph import Outline
from idiomary.sast.typed import notation
from idiomary.sast.typed.notation import NEW, REST, instance, type_name

PUBLIC, PROTECTED, STATIC, VARARGS, INTERFACE, ABSTRACT, SYNTHETIC = 1, 4, 8, 0x80, 0x200, 0x400, 0x1000
PRIMITIVES = {"B": "byte", "C": "char", "D": "double", "F": "float", "I": "int", "J": "long", "S": "short"}
PRIMITIVES |= {"Z": "boolean", "V": ""}
UNSUPPORTED = re.compile(r"jdk\.(internal|incubator)\.|sun\.(?!misc)")
TEXT, CLASS, LONG, DOUBLE = 1, 7, 5, 6  # tags of the constant pool
TAGS_BY_SIZE = {2: (8, 16, 19, 20), 3: (15,), 4: (3, 4, 9, 10, 11, 12, 17, 18), 8: (LONG, DOUBLE)}
SIZES = {tag: size for size, tags in TAGS_BY_SIZE.items() for tag in tags}  # in bytes, of the other entries


class Member(NamedTuple):
    flags: int
    name: str
    signature: str


class ClassFile:
    def __init__(self, data: bytes) -> None:
        self._stream = BytesIO(data[8:])
        self._pool: list[Any] = [None]
        count = self._number()
        while len(self._pool) < count:
            if (tag := self._stream.read(1)[0]) == TEXT:
                self._pool.append(self._stream.read(self._number()).decode(errors="replace"))
            else:
                self._pool.append(self._number() if tag == CLASS else self._stream.read(SIZES[tag]))
                if tag in (LONG, DOUBLE):  # these take two entries
                    self._pool.append(None)
        self.flags, self.name = self._number(), dotted(self._class())
        bases = [self._class(), *(self._class() for _ in range(self._number()))]
        self.fields, self.methods = self._members(), self._members()
        self.signature = self._signature() or "".join(f"L{base};" for base in bases if base)

    def _number(self, layout: str = ">H") -> int:
        return int(struct.unpack(layout, self._stream.read(struct.calcsize(layout)))[0])

    def _class(self) -> str:
        return self._pool[self._pool[index]] if (index := self._number()) else ""

    def _members(self) -> list[Member]:
        members = []
        for _ in range(self._number()):
            flags, name, descriptor = self._number(), self._pool[self._number()], self._pool[self._number()]
            members.append(Member(flags, name, self._signature() or descriptor))
        return [each for each in members if each.flags & (PUBLIC | PROTECTED) and not each.flags & SYNTHETIC]

    def _signature(self) -> str:
        """Read a list of attributes, for the one that holds generic types."""
        attributes = {}
        for _ in range(self._number()):
            name = self._pool[self._number()]
            attributes[name] = self._stream.read(self._number(">I"))
        return self._pool[int.from_bytes(attributes["Signature"])] if "Signature" in attributes else ""


class Signature:
    """Reads one from left to right."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, pattern: str) -> str:
        taken = match[0] if (match := re.match(pattern, self.rest)) else ""
        self.rest = self.rest[len(taken) :]
        return taken

    def variables(self) -> dict[str, str]:
        found = {}
        is_generic = self.take("<")
        while is_generic and not self.take(">"):
            name, bounds = self.take("[^:]+"), []
            while self.take(":+"):
                bounds.append(self.type())
            found[name] = bounds[0]
        return found

    def types(self, end: str) -> list[str]:
        found = []
        while self.rest and not self.take(end):
            found.append(self.type())
        return found

    def type(self) -> str:
        """A wildcard stands for its bound."""
        kind = self.take("[-+]?.")[-1]
        if kind == "[":
            return array_of(self.type())
        if kind == "T":
            return notation.variable(self.take("[^;]+;")[:-1])
        if kind != "L":
            return instance(PRIMITIVES.get(kind, ""))
        name, arguments = "", []
        while not self.take(";"):
            name += self.take("[^<;]+")
            arguments = self.types(">") if self.take("<") else []
        return instance(dotted(name), *arguments)


def dotted(name: str) -> str:
    return name.replace("/", ".").replace("$", ".")


def declare(outline: Outline, file: ClassFile) -> None:
    header = Signature(file.signature)
    variables = header.variables()
    notation.declare_class(
        outline, file.name, [each for each in header.types(";") if each != OBJECT], variables
    )
    for field in file.fields:
        outline.values[f"{file.name}.{field.name}"] = [Signature(field.signature).type()]
    abstract = []
    for flags, name, text in file.methods:
        signature = Signature(text)
        own = signature.variables()
        signature.take(r"\(")
        parameters = signature.types(r"\)")
        if flags & VARARGS:
            parameters[-1] = REST + parameters[-1].removeprefix(type_name(parameters[-1]))
        declared = notation.function(signature.type(), parameters, own, is_static=bool(flags & STATIC))
        notation.declare_function(outline, f"{file.name}.{NEW if name == '<init>' else name}", declared)
        if flags & ABSTRACT and name not in OBJECT_METHODS:
            abstract.append(declared)
    if file.flags & INTERFACE:
        declare_interface(outline, file.name, abstract)


def class_files(jdk: Path, jars: list[Path]) -> Iterator[bytes]:
    with ZipFile(jdk / "lib" / "ct.sym") as archive:  # each top folder is named by the releases that share it
        names = [name for name in archive.namelist() if name.endswith(".sig") and "module-info" not in name]
        latest = max(release for name in names for release in name.partition("/")[0])
        yield from (archive.read(name) for name in names if latest in name.partition("/")[0])
    for jar in jars:
        with ZipFile(jar) as archive:
            wanted = re.compile(r"(?!.*(/internal/|/shadow/|-|\$\d)).*\.class")
            yield from map(archive.read, filter(wanted.fullmatch, archive.namelist()))


def main(jdk: Path, *jars: Path) -> None:
    files = {file.name: file for file in map(ClassFile, class_files(jdk, list(jars)))}
    outline = Outline()
    pending = [name for name, file in files.items() if file.flags & PUBLIC and not UNSUPPORTED.match(name)]
    while pending:  # a public class may inherit from one that is not
        if (name := pending.pop()) in files and name not in outline.classes:
            declare(outline, files[name])
            pending += outline.classes[name]
    lines = sorted(f"{name}\t{text}\n" for name, text in notation.library_rows(outline))
    Path(java.__file__).with_name("library.tsv").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
