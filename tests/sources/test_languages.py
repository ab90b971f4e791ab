import zipfile

import pyarrow as pa
import pytest

import idiomary
from idiomary.ask.indexing import GlossaryBuilder
from idiomary.engine.interface import IndexingIncomplete
from idiomary.languages import DEFAULT
from idiomary.sources import Document, FileRules, Languages, Project, open_source
from idiomary.store.building import FileRecord, SegmentBuilder
from idiomary.store.texts import Texts


class JavaProject(Project):
    def module(self, path):
        return path.removesuffix(".java").replace("/", ":")


class JavaFiles(FileRules):
    language = "java"
    description = "Java file"
    suffixes = (".java",)
    zip_suffixes = (".jar",)

    def project(self, name, root, paths):
        return JavaProject()

    def document(self, path, data):
        return Document(data.decode())


@pytest.mark.parametrize("kind", ["folder", "commit", "archive"])
def test_each_file_is_named_by_the_language_that_claims_it(kind, write, commit, tmp_path_factory):
    paths = ["shop/Cart.java", "tools/run.py", "notes.txt"]
    spec = write(paths)
    ref = commit(spec) if kind == "commit" else None
    if kind == "archive":
        spec = tmp_path_factory.mktemp("archives") / "shop.jar"
        with zipfile.ZipFile(spec, "w") as archive:
            for path in paths:
                archive.writestr(path, "")
    with open_source(spec, Languages([DEFAULT.files, JavaFiles()]), ref=ref) as source:
        found = [(source.language(path), source.module(path)) for path in source.paths]
    assert found == [("java", "shop:Cart"), ("python", "tools.run")]


def test_a_tracked_but_ignored_file_is_kept_while_git_fails(write, commit, git_config, tmp_path_factory):
    root = write({".gitignore": "build/\n", "build/a.py": "f()\n", "b.py": "f()\n", "c.py": "f()\n"})
    commit(root)
    engine = idiomary.open(tmp_path_factory.mktemp("index"))
    engine.index(root)
    git_config.write_text("[broken")
    (root / "c.py").unlink()
    for _ in range(2):
        with pytest.raises(IndexingIncomplete, match=r"is kept of build/a\.py, which"):
            engine.index(root)
        assert engine.status().repositories[0].files == 2


def test_an_upgrade_reads_each_files_language(tmp_path):
    builder = SegmentBuilder()
    builder.add(FileRecord("shop", "Cart.java", "Cart", 1, language="java"), None)
    with pa.OSFile(str(tmp_path / "segment"), "wb") as sink:
        builder.build(GlossaryBuilder().build()).write(sink)
    assert [record.language for record, _ in Texts(tmp_path / "segment", [])] == ["java"]
