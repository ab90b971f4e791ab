"""One package: which of its files are sources, and what their modules are called.

An entry point has the specifier that imports it. Any other file has the package's name and its own path,
without `src/`, its suffix or `/index`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from idiomary.languages.typescript.files.configuration import Json, mapped, strings, table
from idiomary.languages.typescript.files.paths import (
    DECLARATIONS,
    as_name,
    folders_above,
    is_typescript_source,
    joined,
    stem_of,
)

_SOURCE_FOLDERS = ("src/", "source/", "lib/", "")
_OUTPUT_NAME = (
    r"_?(dist|build|out|output|lib|f?esm?\d*|cjs|mjs|commonjs|umd|types|modern|legacy)([-.][\w.]+)?"
)
_OUTPUT_PREFIX = re.compile(rf"^({_OUTPUT_NAME}/)+(src/)?")
_MAIN_FIELDS = ("source", "main", "module", "types", "typings")


class Package:
    """Paths are relative to the package's folder."""

    def __init__(self, name: str, manifest: Json, paths: Collection[str], outputs: Collection[str]) -> None:
        """`outputs` are the folders that the compiler is told to write to."""
        self.name, self.imports, self._outputs = name, table(manifest.get("imports")), outputs
        exports = manifest.get("exports")
        has_subpaths = any(key.startswith(".") for key in table(exports))
        self._exports: Json = dict(table(exports)) if has_subpaths else {".": exports}
        self._exports["."] = [self._exports.get("."), *map(manifest.get, _MAIN_FIELDS)]
        self.built = self._built(paths)
        self._stems = {stem_of(path) for path in paths if path not in self.built}
        self._built_stems = set(map(stem_of, self.built))
        self._any_case = {stem.lower(): stem for stem in sorted(self._stems)}
        self._modules = self._names()

    def module(self, stem: str) -> str:
        """The name of a file, or the one that it would have if it were there."""
        return self._modules.get(stem) or self._name(stem.removeprefix("src/").removesuffix("/index"))

    def find(self, path: str) -> str | None:
        """The stem of the source that a path leads to. One in `dist/` stands for its `src/`."""
        stem = stem_of(path)
        output = next((f"{each}/" for each in self._outputs if stem.startswith(f"{each}/")), "")
        inner = _OUTPUT_PREFIX.sub("", f"{stem.removeprefix(output)}/").rstrip("/")
        places = [stem, path]
        if inner != stem or stem in self._built_stems:
            places += [folder + inner for folder in _SOURCE_FOLDERS]
        for place in places:
            for each in (place, joined(place, "index"), place.removesuffix("/index")):
                if each in self._stems:
                    return each
        return None

    def exported(self, subpath: str) -> str | None:
        """The stem of the source that `.` or `./name` is imported from."""
        targets = [joined("", target) for target in mapped(self._exports, subpath)]
        targets.sort(key=lambda target: target.endswith(DECLARATIONS))
        usual = [joined(folder, subpath) for folder in _SOURCE_FOLDERS]
        for place in (*targets, *usual):
            if (stem := self.find(place)) is not None:
                return stem
        # A bundle such as `build/three.module.js` is named after its entry point.
        bundles = [stem_of(target).rpartition("/")[2].lower() for target in targets]
        bundles += [bundle.partition(".")[0] for bundle in bundles if subpath == "."]
        return next(filter(None, (self._any_case.get(f"src/{bundle}") for bundle in bundles)), None)

    def _names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for subpath in sorted(self._exports, key=lambda subpath: (len(subpath), subpath)):
            if "*" not in subpath and (stem := self.exported(subpath)) is not None:
                names.setdefault(stem, self._name(stem_of(subpath[2:])))
        taken, folders = set(names.values()), dict(self._exported_folders())
        for stem in sorted(self._stems - names.keys(), key=lambda stem: (not stem.startswith("src/"), stem)):
            folder = next((each for each in folders_above(stem) if each in folders), None)
            short = stem.removeprefix("src/") if folder is None else folders[folder] + stem[len(folder) + 1 :]
            choices = map(self._name, (short.removesuffix("/index"), short, stem))
            names[stem] = next((name for name in choices if name not in taken), self._name(f"{stem}_"))
            taken.add(names[stem])
        return names

    def _exported_folders(self) -> Iterator[tuple[str, str]]:
        """From `"./addons/*": "./examples/jsm/*"`, the folder and what stands for it."""
        for subpath in sorted(self._exports, key=len, reverse=True):
            for target in strings(self._exports[subpath]) if subpath.endswith("/*") else ():
                if folder := joined("", target.partition("*")[0]):
                    yield folder, subpath[2:-1]

    def _name(self, path: str) -> str:
        return as_name(f"{self.name}/{path}" if path else self.name)

    def _built(self, paths: Collection[str]) -> set[str]:
        """The files that tools make from the others."""
        sources = {stem_of(path) for path in paths if is_typescript_source(path)}
        has_src = any(path.startswith("src/") for path in paths)
        outputs = self._output_folders(paths) if sources or has_src else set()
        targets = {joined("", target) for target in strings(self._exports)}
        is_typed = not sources.isdisjoint(("index", "src/index"))
        built = set()
        for path in paths:
            stem = stem_of(path)
            if is_typescript_source(path):
                continue
            is_compiled = stem in sources or f"src/{stem}" in sources
            is_rolled_up = is_typed and path.endswith(DECLARATIONS) and path in targets
            if is_compiled or is_rolled_up or not outputs.isdisjoint(folders_above(path)):
                built.add(path)
        # A published package may hold nothing else.
        bundled = {path for path in paths if "/dist/" in f"/{path}" and not is_typescript_source(path)}
        is_needed = not built and any(target.startswith("dist/") for target in targets)
        return built if is_needed or len(bundled) == len(paths) else built | bundled

    def _output_folders(self, paths: Collection[str]) -> set[str]:
        """Those that the configuration names or that mirror `src/`, unless they hold TypeScript."""
        tops = {path: path.partition("/")[0] for path in paths if _OUTPUT_PREFIX.match(path)}
        stems = {stem_of(path) for path in paths}
        sizes = Counter(tops.values())
        mirrored = Counter(top for path, top in tops.items() if f"src/{stem_of(_inner(path))}" in stems)
        entries = {joined("", target).partition("/")[0] for target in strings(self._exports["."])}
        found = {top for top, size in sizes.items() if 2 * mirrored[top] > size}
        found |= (entries - {"lib", "types"}) & sizes.keys()
        written = {folder for path in paths if is_typescript_source(path) for folder in folders_above(path)}
        return found.union(self._outputs) - written - {""}


def _inner(path: str) -> str:
    return _OUTPUT_PREFIX.sub("", path)
