"""What `sources` is told about TypeScript's and JavaScript's files."""

import re
from collections.abc import Collection

from idiomary.errors import UnreadableFile
from idiomary.languages.typescript.files.paths import DECLARATIONS, JAVASCRIPT, TYPESCRIPT
from idiomary.languages.typescript.files.project import Workspace
from idiomary.sources import Document, FileRules, Project, Role, Root, decode_utf8

_CONFIGURATION = re.compile(r"package\.json|[jt]sconfig(\.[\w.-]+)?\.json")
_SHEBANG = re.compile(rb"#![^\n]*[/ ](node|ts-node|tsx|bun|deno)(?!\S)")
_FOREIGN = {
    **dict.fromkeys(("node_modules", "bower_components", "jspm_packages", ".yarn"), "installed packages"),
    **dict.fromkeys((".next", ".nuxt", ".svelte-kit", ".angular", ".docusaurus"), "build output"),
    **dict.fromkeys(("storybook-static", "lcov-report"), "build output"),
}
_LONG_LINE = 1000
_MAX_BYTES_A_KEYWORD = 500  # in a minified line; one of data, such as a table or an image, has hardly any


class TypeScriptFiles(FileRules):
    language = "typescript"
    description = "TypeScript or JavaScript file"
    suffixes = TYPESCRIPT + JAVASCRIPT

    def project(self, name: str, root: Root, paths: Collection[str]) -> Project:
        return Workspace(name, root, paths)

    def is_configuration(self, name: str) -> bool:
        return _CONFIGURATION.fullmatch(name) is not None

    def document(self, path: str, data: bytes) -> Document:
        document = decode_utf8(data)
        if path.endswith(".ts") and document.text.startswith(("<?xml", "<!DOCTYPE")):
            raise UnreadableFile("is a Qt translation, not TypeScript")
        if not path.endswith(TYPESCRIPT) and _is_minified_or_bundled(document.text):
            raise UnreadableFile("is minified or bundled")
        return document

    def is_script(self, head: bytes) -> bool:
        return _SHEBANG.match(head) is not None

    def role(self, path: str) -> Role:
        return Role.STUB if path.endswith(DECLARATIONS) else Role.MODULE

    def why_foreign(self, folder: str, entries: Collection[str], root_entries: Collection[str]) -> str:
        return _FOREIGN.get(folder.rpartition("/")[2], "")


def _is_minified_or_bundled(text: str) -> bool:
    if "\n/******/" in text:  # webpack marks its own lines so
        return True
    packed = "".join(line for line in text.split("\n") if len(line) > _LONG_LINE)
    keywords = sum(map(packed.count, ("function", "return", "=>", "var ")))
    return 2 * len(packed) > len(text) and keywords * _MAX_BYTES_A_KEYWORD > len(packed)
