"""What `sources` is told about Java's files. A file's module is its package."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from idiomary.sources import Document, FileRules, Project, Root, decode_utf8

# For each build file, the folders beside it that its tool writes.
_OUTPUT = {
    "pom.xml": ("target",),
    "build.gradle": ("build", "out", "bin"),
    "build.gradle.kts": ("build", "out", "bin"),
    "settings.gradle": ("build",),
    "settings.gradle.kts": ("build",),
    "build.xml": ("build", "output", "dist"),
}
# Gradle's projects need no build file of their own.
_GENERATED = re.compile(r"(?:^|/)(?:target|build)(?=/generated[-/])")
_SOURCE_SET = re.compile(r"(?:^|/)src/(?:\w+/java(?:/|$))?")
_COMMENTS = r"(?>\s|//[^\n]*+|/\*.*?\*/)*+"
_PACKAGE = re.compile(
    rf"""{_COMMENTS}(?:@(?>"(?>[^"\\]|\\.)*+"|(?!\bpackage\s)[^";])*+)?package\b{_COMMENTS}([\w$.\s]++)""",
    re.DOTALL,
)
_PACKAGES_SEEN = re.compile(rb"(?:package\s++([\w.]++)|import\s++([\w.]+)\.\*)\s*+;")
_CAPITALISED = re.compile(rb"[A-Z][\w$]*")


class JavaFiles(FileRules):
    language = "java"
    description = "Java file"
    suffixes = (".java",)
    bookkeeping = (".gradle",)
    zip_suffixes = (".jar",)

    def project(self, name: str, root: Root, paths: Collection[str]) -> Project:
        return _Layout(name, root, paths)

    def document(self, path: str, data: bytes) -> Document:
        return decode_utf8(data)

    def is_configuration(self, name: str) -> bool:
        return name in _OUTPUT

    def declared_module(self, text: str, module: str) -> str:
        return ("".join(match[1].split()) if (match := _PACKAGE.match(text)) else "") or module

    def keeps_top_folder(self, archive: str, folder: str, paths: Collection[str]) -> bool:
        return archive == ".jar"

    def project_name(self, stem: str) -> str:
        return re.split(r"-\d|-sources$", stem)[0]


class _Layout(Project):
    def __init__(self, name: str, root: Root, paths: Collection[str]) -> None:
        self._name = name
        self._classes: defaultdict[str, set[str]] = defaultdict(set)  # by folder
        for folder, _, file in (path.rpartition("/") for path in paths):
            self._classes[folder].add(file.removesuffix(".java"))
        self._output = _build_output(root, self._classes)
        self._folders: defaultdict[str, list[str]] = defaultdict(list)  # by their last names
        for folder in self._classes:
            self._folders[folder.rpartition("/")[2]].append(folder)

    def module(self, path: str) -> str:
        """For a file that declares no package. Its folder keeps it apart from all others called `Main`."""
        folder = _SOURCE_SET.sub("/", path.rpartition("/")[0] + "/")
        words = (
            re.sub(r"\W|^(?=\d)", "_", word.lower()) for word in (self._name, *folder.split("/")) if word
        )
        return ".".join(words) or "unnamed"

    def import_targets(self, path: str, data: bytes) -> Mapping[str, str]:
        """The package of each class that the file names without an import of its own; "" for its own package.

        A file is taken to hold the class that it is named after.
        """
        words = {word.decode() for word in set(_CAPITALISED.findall(data))}
        folder, _, file = path.rpartition("/")
        words.discard(file.removesuffix(".java"))
        found = dict.fromkeys(words & self._classes[folder], "")
        for own, imported in _PACKAGES_SEEN.findall(data, 0, data.find(b";", data.rfind(b"import ") + 1) + 1):
            package = (own or imported).decode()
            ending = "/" + package.replace(".", "/")
            for each in self._folders.get(package.rpartition(".")[2], ()):
                if f"/{each}".endswith(ending):
                    found = dict.fromkeys(words & self._classes[each], imported.decode()) | found
        return dict(sorted(found.items()))

    def skipped(self) -> Mapping[str, str]:
        return dict.fromkeys(self._output, "build output")


def _build_output(root: Root, folders: Collection[str]) -> list[str]:
    """A package may be called `build` or `target` too, but no build file lies beside it."""
    builds = (path.rpartition("/") for path in root.configuration)
    written = {folder + slash + output for folder, slash, name in builds for output in _OUTPUT.get(name, ())}
    found = {folder[: match.end()] for folder in folders if (match := _GENERATED.search(folder + "/"))}
    for folder in folders:
        steps = folder.split("/")
        above = ("/".join(steps[:depth]) for depth in range(1, len(steps) + 1))
        # A module that is named like one of them has sources of its own.
        found.update(each for each in above if each in written and not folder.startswith(each + "/src/"))
    return sorted(found)
