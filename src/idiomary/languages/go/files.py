"""Which files are Go, and the import path of each one's package."""

import re
from collections.abc import Collection, Mapping

from idiomary.languages.go.packages import has_host
from idiomary.sources import Document, FileRules, Project, Root, decode_utf8

_MODULE = re.compile(r"""^[ \t]*module\b\s*(?:\(\s*)?["`]?([\w.~/-]+)""", re.MULTILINE)
_EXTERNAL_TESTS = re.compile(r"(?>\s|//[^\n]*|/\*.*?\*/)*+package\s+\w+_test\b", re.DOTALL)
_NO_PART_OF_A_PATH = re.compile(r"[^\w.~/-]|\.(?=\.|$)")


class GoFiles(FileRules):
    language = "go"
    description = "Go file"
    suffixes = (".go",)

    def project(self, name: str, root: Root, paths: Collection[str]) -> Project:
        return GoProject(name, root, paths)

    def document(self, path: str, data: bytes) -> Document:
        document = decode_utf8(data)
        # Go allows the last line to have no end, but the grammar does not.
        return document if document.text.endswith("\n") else document._replace(text=document.text + "\n")

    def is_configuration(self, name: str) -> bool:
        return name == "go.mod"

    def declared_module(self, text: str, module: str) -> str:
        """Tests in `package x_test` are a package of their own, in the same folder."""
        return module.removesuffix("_test") + "_test" if _EXTERNAL_TESTS.match(text) else module


class GoProject(Project):
    """A package goes by the nearest `go.mod`, or its place in a GOPATH, or else the source's name."""

    def __init__(self, name: str, root: Root, paths: Collection[str]) -> None:
        self._name, self._root, self._paths = name, root, paths
        self._modules = {
            path: found[1] for path, text in root.configuration.items() if (found := _MODULE.search(text))
        }

    def module(self, path: str) -> str:
        found = self._root.nearest("go.mod", path)
        if found and (module := self._modules.get(found[0])):
            steps = [module, *found[1].split("/")[:-1]]
            steps = steps[1:] or steps if module == "std" else steps
        else:
            steps = self._in_gopath(path) or [self._name, *path.split("/")[:-1]]
        return _NO_PART_OF_A_PATH.sub("_", "/".join(steps))

    def _in_gopath(self, path: str) -> list[str]:
        steps = [*(self._root.folder.parts if self._root.folder else ()), *path.split("/")[:-1]]
        starts = (at for at in range(len(steps) - 1, 0, -1) if steps[at - 1] == "src" and has_host(steps[at]))
        return steps[next(starts, len(steps)) :]

    def skipped(self) -> Mapping[str, str]:
        """What `go build ./...` passes over. Examples are often hidden from it by `_`, and are read."""
        folders = {path.rpartition("/")[0] for path in self._paths}
        skipped = {}
        for folder in folders:
            steps = folder.split("/")
            for depth, step in enumerate(steps, 1):
                here = "/".join(steps[:depth])
                if step == "testdata":
                    skipped[here] = "test data, which Go does not build"
                elif step == "vendor" and depth < len(steps):  # a package may itself be called so
                    skipped["/".join(steps[: depth + (here in folders)])] = "vendored dependencies"
                elif steps[depth - 2 : depth] == ["pkg", "mod"] and "@" in folder:
                    skipped[here] = "Go's module cache"
                else:
                    continue
                break
        return skipped
