"""What a worker does while indexing: turn a batch of files into a small segment."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap

from idiomary.ask.extraction import Extraction
from idiomary.ask.indexing import GlossaryBuilder
from idiomary.engine.indexing.garbage import uncollected
from idiomary.errors import UnreadableFile
from idiomary.languages import LANGUAGES
from idiomary.sast.graph import Analysis
from idiomary.sast.references import last_word
from idiomary.sast.secrets import mask
from idiomary.sources import Document, Role
from idiomary.store.building import FileRecord, SegmentBuilder
from idiomary.store.segment import Segment

Batch = list[tuple[FileRecord, bytes]]
StoredBatch = list[tuple[FileRecord, str | None]]  # as an index holds them: decoded, or found unreadable

_GENERATED_HEADER = re.compile(r"(@|auto(matically)?[- ]?|code |was |file )generated")
# Code that no one would copy is counted like any other, but has less say and is shown last.
_TEST_QUALITY, _VENDORED_QUALITY, _POOR_QUALITY = 0.4, 0.5, 0.2
_SYNTAX_ERROR = re.compile(r"(^|; )syntax error (in cell|near line) \d+")


def extract(batch: Batch) -> Segment:
    return _build(starmap(_read, batch))


def extract_stored(batch: StoredBatch) -> Segment:
    return _build(starmap(_read_stored, batch))


def _build(files: Iterable[tuple[FileRecord, Analysis | None]]) -> Segment:
    builder, glossary = SegmentBuilder(), GlossaryBuilder()
    with uncollected():
        for file, (record, analysis) in enumerate(files):
            language = LANGUAGES[record.language]
            root = language.files.import_root(record.path, record.module)
            builder.add(replace(record, analyser=language.version, root=root), analysis)
            if analysis and record.role != Role.RESTATEMENT:
                is_test = bool(language.conventions.tests.search(record.path))
                glossary.add(file, Extraction(analysis, record.module, language), is_test=is_test)
        return builder.build(glossary.build())


def _read_stored(record: FileRecord, text: str | None) -> tuple[FileRecord, Analysis | None]:
    """Keep the note of what decoding left out, but look for syntax errors again."""
    if text is None:
        return record, None
    return _read(record, Document(text, tuple(record.cells), _SYNTAX_ERROR.sub("", record.problem)))


def _read(record: FileRecord, content: bytes | Document) -> tuple[FileRecord, Analysis | None]:
    language = LANGUAGES[record.language]
    try:
        document = content if isinstance(content, Document) else language.files.decode(record.path, content)
        text = mask(document.text, language.conventions.lexer)
        module = language.files.declared_module(text, record.module)
        record = replace(record, module=module, cells=document.cells, text=text)
        analysis = language.analyse(text, module, language.files.described_file(record.path), record.targets)
    except UnreadableFile as error:
        return replace(record, problem=str(error)), None
    except Exception as error:  # one file must never stop a run
        return replace(record, problem=f"could not be analysed: {error!r}"), None
    problem = "; ".join(filter(None, [document.note, _syntax_error(document, analysis.error_line)]))
    quality = _quality(record, document, analysis)
    return replace(record, problem=problem, quality=quality), _counted(analysis, record.role)


def _counted(analysis: Analysis, role: Role) -> Analysis:
    """What a stub names is no use, and what it restates is no second definition or import."""
    if role == Role.RESTATEMENT:
        renamed = {(name, target) for name, target in analysis.aliases if name != last_word(target)}
        analysis = replace(analysis, functions=0, aliases=renamed)
    return replace(analysis, calls=[], other_uses=[]) if role in (Role.STUB, Role.RESTATEMENT) else analysis


def _syntax_error(document: Document, line: int) -> str:
    if not line:
        return ""
    cells = [cell for cell, first_line in document.cells if first_line <= line]
    return f"syntax error in cell {cells[-1]}" if cells else f"syntax error near line {line}"


def _quality(record: FileRecord, document: Document, analysis: Analysis) -> float:
    conventions, path = LANGUAGES[record.language].conventions, record.path
    header = document.text[:1000].lower()
    generated = "do not edit" in header or ("generated" in header and _GENERATED_HEADER.search(header))
    if generated or conventions.generated.search(path) or analysis.outdated or analysis.error_line:
        return _POOR_QUALITY
    if conventions.test_support.search(path):
        return _TEST_QUALITY
    return _VENDORED_QUALITY if conventions.vendored.search(path) else 1.0
