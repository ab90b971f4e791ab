"""Turn a request's files and diff into the pieces of code that are reviewed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from unidiff.patch import PatchedFile

from idiomary.engine.indexing.extraction import extract_stored
from idiomary.engine.requests import ReviewedFile
from idiomary.engine.review import diffs
from idiomary.engine.review.copies import OwnCopy
from idiomary.errors import UnreadableFile
from idiomary.languages import FILE_RULES, language_named
from idiomary.sources import Root, as_text
from idiomary.store.building import FileRecord
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

_MAX_NAMESAKES = 200  # indexed files of one path that a diff is tried on


def language_of(file: ReviewedFile) -> str:
    """Empty if the file is in none."""
    if file.language:
        return language_named(file.language).name
    rules = FILE_RULES.claimant(file.path) or FILE_RULES.script_claimant(as_text(file.text[:256]).encode())
    return rules.language if rules else ""


def patched(file: ReviewedFile, patch: PatchedFile, corpus: Corpus) -> ReviewedFile:
    """The file as the change leaves it, with its earlier text. If it has no text, the index supplies that."""
    if file.text or diffs.is_new(patch):
        texts: Iterator[str] = iter([file.text])
    else:
        texts = (segment.source(number).decode() for segment, number in _namesakes(file.path, corpus))
    for text in texts:
        if found := diffs.versions(patch, text):
            return replace(file, text=found.after, before=found.before)
    if file.text:
        raise UnreadableFile("the diff does not fit this text of the file")
    raise UnreadableFile("the diff fits no indexed file of this path; give the file's text too")


def segment_of(file: ReviewedFile, text: str, corpus: Corpus) -> Segment:
    """One text of a file, analysed as indexing would. Raises UnreadableFile."""
    rules = corpus.language.files
    # The text is decoded already, so only a container of cells has more to be done to it.
    text = as_text(text).removeprefix("\ufeff")
    try:
        document = rules.decode(file.path, text.encode())
    except UnreadableFile:
        if rules.size_limit(file.path) != rules.size_limit(""):  # a container, such as a notebook
            raise
        document = None
    cells = document.cells if document else ()
    record = FileRecord("", as_text(file.path), file.module, 0, cells=cells, language=rules.language)
    record = replace(record, role=rules.role(file.path), targets=dict(file.import_targets))
    segment = extract_stored([(_placed(record, corpus), document.text if document and cells else text)])
    if not len(segment.nodes):
        raise UnreadableFile(segment.text("problem", 0))
    return segment


def earlier_of(file: ReviewedFile, code: Segment, corpus: Corpus) -> Segment | None:
    """The file before it was edited: as the request gives it, or else as it was indexed."""
    is_copy = OwnCopy(code).is_copy
    copies = (each.source(n).decode() for each, n in _namesakes(file.path, corpus) if is_copy(each, n))
    if not (text := file.before or next(copies, "")) or text == file.text:
        return code if text else None
    try:
        return segment_of(file, text, corpus)
    except UnreadableFile:
        return None


def _placed(record: FileRecord, corpus: Corpus) -> FileRecord:
    """A file that comes with no module has that of its indexed copy, or one that its path suggests."""
    if record.module:
        return record
    for segment, number in _namesakes(record.path, corpus):
        return replace(record, module=segment.text("module", number), targets=segment.targets(number))
    project = corpus.language.files.project("project", Root(()), [record.path])
    return replace(record, module=project.module(record.path))


def _namesakes(path: str, corpus: Corpus) -> list[tuple[Segment, int]]:
    """The indexed files whose path is the same, but for the folders above one of the two. Longest first."""
    parts = as_text(path).split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    found = []
    for segment, owner in zip(corpus.segments, corpus.unfiltered.owners, strict=True):
        paths = segment.texts.field("path")
        is_named = pc.ends_with(paths, parts[-1]).to_numpy(zero_copy_only=False)
        for number in np.flatnonzero(is_named & (owner >= 0) & (segment.files["nodes"] > 0)).tolist():
            if (indexed := paths[number].as_py()) in tails or indexed.endswith("/" + tails[0]):
                found.append(
                    (-min(len(indexed), len(path)), len(indexed), owner[number], indexed, segment, number)
                )
    return [each[-2:] for each in sorted(found, key=lambda each: each[:4])[:_MAX_NAMESAKES]]
