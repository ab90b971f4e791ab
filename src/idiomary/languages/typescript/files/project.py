"""The packages of one source, and where each import of their files leads."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from idiomary.languages.typescript.files.configuration import Json, compiler_options, mapped, parse, table
from idiomary.languages.typescript.files.packages import Package
from idiomary.languages.typescript.files.paths import (
    as_name,
    below,
    folders_above,
    joined,
    module_of,
    package_of,
    stem_of,
)
from idiomary.sources import Project, Root

# Spaces (a no-break one too), brackets and comments. The bounds keep a search linear.
_GAP = rb"(?:[\s(]++|\xc2\xa0|/\*[^*]{0,400}+\*/|//[^\r\n]{0,400}+){0,20}+"
# One pattern for each word, since a search for a fixed start is several times quicker.
_SPECIFIERS = [
    re.compile(word + _GAP + rb"""["'`]([^"'`\n]{1,400})["'`]""") for word in (b"from", b"import", b"require")
]
_PACKAGE_NAME = re.compile(r"(@[\w.-]+/)?\w[\w.-]*")
_MINIFIED = re.compile(r"[.-](min|bundle|chunk)\.[cm]?js$|(^|/)\.pnp\.[\w.]+$")
# Bundlers are set up in code, and nearly always take `@/` and `~/` to mean `src/`.
_SOURCE_ALIAS = re.compile(r"[@~]/")


class Workspace(Project):
    """Its paths start from the highest folder with a configuration file, which may lie above the root."""

    def __init__(self, name: str, root: Root, paths: Collection[str]) -> None:
        height = max((path.count("../") for path in root.configuration), default=0)
        self._root = "/".join(root.folder.parts[-height:]) if height and root.folder else ""
        parsed = {path: parse(text) for path, text in root.configuration.items() if path.endswith(".json")}
        self._skipped = {path: "is not valid JSON" for path, content in parsed.items() if content is None}
        files = {joined(self._root, path): content or {} for path, content in sorted(parsed.items())}
        names = self._package_names(name, files)
        self._homes = {name: folder for folder, name in names.items()}
        self._options: defaultdict[str, list[Json]] = defaultdict(list)  # of each folder's tsconfig files
        for path in sorted(files, key=lambda path: (path.count("."), path)):
            if not path.endswith("package.json"):
                self._options[path.rpartition("/")[0]].append(compiler_options(path, files, self._homes))
        members: dict[str, list[str]] = {folder: [] for folder in names}
        for path in paths:
            if _MINIFIED.search(path):
                self._skipped[path] = "minified or bundled"
            else:
                folder = _nearest(members, whole := joined(self._root, path))
                members[folder].append(below(folder, whole))
        self._packages = {
            folder: Package(
                names[folder], files.get(joined(folder, "package.json"), {}), own, self._outputs(folder)
            )
            for folder, own in members.items()
        }
        self._skip_built(paths)
        self._targets: dict[tuple[str, str], str] = {}

    def module(self, path: str) -> str:
        folder = _nearest(self._packages, whole := joined(self._root, path))
        return self._packages[folder].module(stem_of(below(folder, whole)))

    def import_targets(self, path: str, data: bytes) -> Mapping[str, str]:
        whole, targets = joined(self._root, path), {}
        folder = whole.rpartition("/")[0]
        for found in sorted({found for pattern in _SPECIFIERS for found in pattern.findall(data)}):
            specifier = found.decode(errors="replace")
            if (folder, specifier) not in self._targets:
                self._targets[folder, specifier] = self._target(whole, specifier.partition("?")[0])
            if target := self._targets[folder, specifier]:
                targets[specifier] = target
        return targets

    def skipped(self) -> Mapping[str, str]:
        return self._skipped

    def _package_names(self, source: str, files: Mapping[str, Json]) -> dict[str, str]:
        """By folder. One that has no name of its own, or another's, is a part of the package round it."""
        names: dict[str, str] = {}
        for path in sorted(files, key=lambda path: (path.count("/"), path)):
            folder, _, file = path.rpartition("/")
            name = files[path].get("name") if file == "package.json" else None
            if isinstance(name, str) and _PACKAGE_NAME.fullmatch(name) and name not in names.values():
                names[folder] = name
        if not names.keys() & {self._root, *folders_above(self._root)}:
            names[self._root] = as_name(source.replace("/", "-"))
        return names

    def _outputs(self, package: str) -> set[str]:
        folders = (
            each.get(name) for each in self._options.get(package, ()) for name in ("outDir", "declarationDir")
        )
        return {below(package, each) for each in folders if each and package in folders_above(each)}

    def _skip_built(self, paths: Collection[str]) -> None:
        """Report a folder, and not each of its files, if all of them are built."""
        built = [
            below(self._root, joined(folder, path))
            for folder, package in self._packages.items()
            for path in package.built
        ]
        others = Counter(
            folder for path in paths if path not in self._skipped for folder in folders_above(path)
        )
        others.subtract(folder for path in built for folder in folders_above(path))
        for path in built:
            whole_folders = [folder for folder in folders_above(path) if folder and not others[folder]]
            self._skipped[whole_folders[-1] if whole_folders else path] = "build output"

    def _target(self, importer: str, specifier: str) -> str:
        """The module that an import leads to, or "" if it is none of this source's."""
        if specifier.startswith("."):
            return self._module_at(joined(importer.rpartition("/")[0], specifier), or_missing=True)
        for place in self._aliased(importer, specifier):
            if module := self._module_at(place):
                return module
        name = package_of(specifier)
        if name in self._homes:
            package = self._packages[self._homes[name]]
            if (stem := package.exported("." + specifier[len(name) :])) is not None:
                return package.module(stem)
        return ""

    def _aliased(self, importer: str, specifier: str) -> Iterator[str]:
        """The paths that the configuration lets a specifier stand for."""
        for folder in folders_above(importer):
            for options in self._options.get(folder, ()):
                base = str(options.get("baseUrl", options.get("pathsBase", "")))
                yield from (joined(base, each) for each in mapped(table(options.get("paths")), specifier))
                if "baseUrl" in options:
                    yield joined(base, specifier)
        home = _nearest(self._packages, importer)
        yield from (joined(home, each) for each in mapped(self._packages[home].imports, specifier))
        if _SOURCE_ALIAS.match(specifier):
            yield from (joined(home, folder + specifier[2:]) for folder in ("src/", ""))

    def _module_at(self, path: str, *, or_missing: bool = False) -> str:
        folder = path if path in self._packages else _nearest(self._packages, path)
        if folder not in self._packages or path.startswith("../"):
            return module_of(path) if or_missing else ""
        package, inner = self._packages[folder], below(folder, path)
        stem = package.find(inner) if inner else package.exported(".")
        if stem is None:
            return package.module(stem_of(inner)) if or_missing else ""
        return package.module(stem)


def _nearest(folders: Collection[str], path: str) -> str:
    return next((folder for folder in folders_above(path) if folder in folders), "")
