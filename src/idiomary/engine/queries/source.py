"""Answer `source`, from the text in the segments. The file system is never consulted."""

from collections.abc import Sequence

import numpy as np

from idiomary.engine.answers import Cell, SourceResponse
from idiomary.engine.queries.uses import place
from idiomary.errors import NotFound
from idiomary.store.corpus import Corpus, Location


def source(corpora: Sequence[Corpus], repository: str, path: str) -> SourceResponse:
    """Places are cited as repository/path, and a name may have slashes too, so any split of that will do."""
    cited = f"{repository}/{path}"
    names = {
        name for corpus in corpora for name in corpus.snapshot.repositories if cited.startswith(f"{name}/")
    }
    for name in sorted(names, key=lambda name: (name != repository, name)):
        if answer := _file(corpora, name, cited.removeprefix(f"{name}/")):
            return answer
    # The same words for a hidden repository as for a missing one.
    raise NotFound(f"no file {path[:200]!r} is indexed in a repository named {repository[:100]!r}")


def _file(corpora: Sequence[Corpus], repository: str, path: str) -> SourceResponse | None:
    for corpus in corpora:
        record = corpus.snapshot.manifest.repositories[repository]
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
    return None
