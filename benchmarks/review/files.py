"""The files that are reviewed, and how each becomes a piece of code."""

from dataclasses import dataclass

from idiomary.engine.indexing.extraction import extract_stored
from idiomary.store.building import FileRecord
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment


@dataclass(frozen=True)
class ReviewedFile:
    path: str
    text: str
    module: str = ""
    targets: dict[str, str] | None = None

    def analysed(self, corpus: Corpus) -> Segment:
        language, targets = corpus.language.name, self.targets or {}
        record = FileRecord("", self.path, self.module, 0, language=language, targets=targets)
        return extract_stored([(record, self.text)])
