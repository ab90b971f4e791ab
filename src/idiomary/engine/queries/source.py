"""Answer `source`, from the text in the segments. The file system is never consulted."""

from collections.abc import Sequence

import numpy as np

from idiomary.engine.answers import Cell, SourceResponse
from idiomary.engine.queries.uses import place
from idiomary.errors import NotFound
from idiomary.store.corpus import Corpus, Location


def source(corpora: Sequence[Corpus], repository: str, path: str) -> SourceResponse:
    for corpus in corpora:
        if not (record := corpus.snapshot.manifest.repositories.get(repository)):
            break
        number = corpus.snapshot.repositories.index(repository)
        for segment, owner in zip(corpus.segments, corpus.owners, strict=True):
            files = np.flatnonzero((owner == number) & (segment.files["nodes"] > 0))
            paths = segment.texts.field("path").take(files).to_pylist()
            if path in paths:
                file = int(files[paths.index(path)])
                return SourceResponse(
                    segment.source(file).decode(),
                    [Cell(*cell) for cell in segment.cells(file)],
                    "" if path in record.modified else record.commit,
                    place(corpus, Location(repository, path, 1, 0)).url,
                    corpus.language.name,
                )
    # The same words for a hidden repository as for a missing one.
    raise NotFound(f"no file {path[:200]!r} is indexed in a repository named {repository[:100]!r}")
