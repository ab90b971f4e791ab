"""What a worker does while indexing: turn a batch of files into a small segment."""

import gc
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap

from idiomary.ask.extraction import Extraction
from idiomary.ask.indexing import GlossaryBuilder
from idiomary.errors import UnreadableFile
from idiomary.sast.graph import Analysis
from idiomary.sast.python.modules import analyse
from idiomary.sast.secrets import mask
from idiomary.sources import Document, decode
from idiomary.sources.modules import is_package_file
from idiomary.store.building import FileRecord, SegmentBuilder
from idiomary.store.segment import Segment

# Raise a language's version with any change to what its files are turned into. Every index is then
# analysed again when it is next opened, so that the change also reaches files that stay the same.
ANALYSERS = {"python": 2}

Batch = list[tuple[FileRecord, bytes]]
StoredBatch = list[tuple[FileRecord, str | None]]  # as an index holds them: decoded, or found unreadable

# Code that no one would copy. It is counted like any other, but has less say and is shown last.
_TEST = re.compile(r"(^|/)((\w*_)?tests?/|testing/|tests?(_[^/]*)?\.py$|conftest\.py$)|_tests?\.py$")
# Narrower, because `django/test` and `numpy/testing` are there to be called.
_TEST_CASES = re.compile(r"(^|/)(tests/|tests?(_[^/]*)?\.py$|conftest\.py$)|_tests?\.py$|^test/")
_BORROWED = re.compile(r"(^|/)_?(vendor(ed)?|third_?party(_files)?|extern(als)?)/")
_GENERATED_PATH = re.compile(r"_pb2(_grpc)?\.py$|(^|/)migrations/\d")
_GENERATED_HEADER = re.compile(r"(@|auto(matically)?[- ]?|code |was |file )generated")
_TEST_QUALITY, _BORROWED_QUALITY, _POOR_QUALITY = 0.4, 0.5, 0.2
_SYNTAX_ERROR = re.compile(r"(^|; )syntax error (in cell|near line) \d+")


def extract(batch: Batch) -> Segment:
    return _build(starmap(_read, batch))


def extract_stored(batch: StoredBatch) -> Segment:
    return _build(starmap(_read_stored, batch))


def _build(files: Iterable[tuple[FileRecord, Analysis | None]]) -> Segment:
    builder, glossary = SegmentBuilder(), GlossaryBuilder()
    gc.disable()  # the walk makes millions of tuples, and collecting them takes a quarter of the time
    try:
        for file, (record, analysis) in enumerate(files):
            builder.add(replace(record, analyser=ANALYSERS[record.language]), analysis)
            if analysis:
                is_test = bool(_TEST_CASES.search(record.path))
                glossary.add(file, Extraction(analysis, record.module), is_test=is_test)
        return builder.build(glossary.build())
    finally:
        gc.enable()


def _read_stored(record: FileRecord, text: str | None) -> tuple[FileRecord, Analysis | None]:
    """What decoding had to leave out is still left out, but syntax errors are looked for anew."""
    if text is None:
        return record, None
    return _read(record, Document(text, tuple(record.cells), _SYNTAX_ERROR.sub("", record.problem)))


def _read(record: FileRecord, content: bytes | Document) -> tuple[FileRecord, Analysis | None]:
    try:
        document = content if isinstance(content, Document) else decode(record.path, content)
        text = mask(document.text)
        record = replace(record, cells=document.cells, text=text)
        analysis = analyse(text, record.module, is_package=is_package_file(record.path))
    except UnreadableFile as error:
        return replace(record, problem=str(error)), None
    except Exception as error:  # one file must never stop a run
        return replace(record, problem=f"could not be analysed: {error!r}"), None
    problem = "; ".join(filter(None, [document.note, _syntax_error(document, analysis.error_line)]))
    quality = _quality(record.path, document, analysis)
    return replace(record, problem=problem, quality=quality), analysis


def _syntax_error(document: Document, line: int) -> str:
    if not line:
        return ""
    cells = [cell for cell, first_line in document.cells if first_line <= line]
    return f"syntax error in cell {cells[-1]}" if cells else f"syntax error near line {line}"


def _quality(path: str, document: Document, analysis: Analysis) -> float:
    header = document.text[:1000].lower()
    generated = "do not edit" in header or ("generated" in header and _GENERATED_HEADER.search(header))
    if generated or _GENERATED_PATH.search(path) or analysis.outdated or analysis.error_line:
        return _POOR_QUALITY
    return _TEST_QUALITY if _TEST.search(path) else _BORROWED_QUALITY if _BORROWED.search(path) else 1.0
