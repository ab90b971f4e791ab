"""What `sources` is told about Python's files."""

import re
from collections.abc import Collection

from idiomary.languages.python.files.decoding import decode_module
from idiomary.languages.python.files.installed import DISTRIBUTIONS, is_environment, is_site_packages
from idiomary.languages.python.files.module_names import ModuleNames, source_of
from idiomary.languages.python.files.notebook import MAX_NOTEBOOK_BYTES, decode_notebook, is_notebook
from idiomary.sources import Document, FileRules, Project, Role, Root

# The interpreter's own name, or its name among the arguments of `env`, or one of uv's script lines.
_SHEBANG = re.compile(
    rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:(?:-|\w+=)\S*[ \t]+)*(?:\S*/)?)?"
    rb"(?:(?:pipenv|poetry|pdm|uv) run )?(?:(?:python|pypy)[\d.]*[a-z]?|uv run)(?!\S)"
)


class PythonFiles(FileRules):
    language = "python"
    description = "Python file or notebook"
    suffixes = (".py", ".pyw", ".pyi", ".ipynb")
    bookkeeping = (".ipynb_checkpoints", "__pycache__")
    zip_suffixes = DISTRIBUTIONS
    has_import_roots = True

    def project(self, name: str, root: Root, paths: Collection[str]) -> Project:
        return ModuleNames(name, root, paths)

    def document(self, path: str, data: bytes) -> Document:
        return decode_notebook(data) if is_notebook(path) else decode_module(data)

    def is_script(self, head: bytes) -> bool:
        return _SHEBANG.match(head) is not None

    def role(self, path: str) -> Role:
        if path.endswith(".pyi"):
            return Role.STUB
        return Role.MODULE if path.endswith((".py", ".pyw")) else Role.SCRIPT

    def described_file(self, path: str) -> str:
        return source_of(path)

    def import_root(self, path: str, module: str) -> str:
        *folders, file = source_of(path).split("/")
        depth = module.count(".") + (file == "__init__.py")
        return "/".join(folders[: max(len(folders) - depth, 0)])

    def size_limit(self, path: str) -> int:
        return MAX_NOTEBOOK_BYTES if is_notebook(path) else super().size_limit(path)

    def why_foreign(self, folder: str, entries: Collection[str], root_entries: Collection[str]) -> str:
        if is_environment(entries):
            return "virtual environment"
        # Whoever names an environment as the source wants its packages.
        if is_site_packages(folder, entries) and not is_environment(root_entries):
            return "an interpreter's installed packages"
        return ""

    def keeps_top_folder(self, archive: str, folder: str, paths: Collection[str]) -> bool:
        return archive == ".whl" or (
            folder.isidentifier() and f"{folder}/__init__.py" in map(source_of, paths)
        )

    def project_name(self, stem: str) -> str:
        return stem.partition("-")[0]
