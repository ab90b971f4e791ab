"""A corpus's parallel data: its components, each paired with its description.

The index keeps only the words of docstrings, so the source is analysed again.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idiomary.ask.components import Pair
from idiomary.ask.extraction import Extraction
from idiomary.store.corpus import Corpus


class File(NamedTuple):
    repository: str
    path: str
    source: bytes
    extraction: Extraction
    has_candidates: bool  # whether its definitions can be answers; a test's cannot


def files(corpus: Corpus) -> Iterator[File]:
    """The visible files, sorted by repository and path."""
    locations = sorted(
        (segment.text("repository", file), segment.text("path", file), position, file)
        for position, (segment, owners) in enumerate(zip(corpus.segments, corpus.owners, strict=True))
        for file in np.flatnonzero((owners >= 0) & (segment.files["nodes"] > 0)).tolist()
    )
    with_candidates = [
        set(segment.glossary.components.records["file"].tolist()) for segment in corpus.segments
    ]
    for repository, path, position, file in locations:
        segment = corpus.segments[position]
        source, module = segment.source(file), segment.text("module", file)
        analysis = corpus.language.analyse(source.decode(), module, path)
        yield File(
            repository,
            path,
            source,
            Extraction(analysis, module, corpus.language),
            file in with_candidates[position],
        )


def pairs(corpus: Corpus) -> Iterator[Pair]:
    """Each documented component with its summary."""
    for file in files(corpus):
        for component, _, _ in file.extraction.components() if file.has_candidates else ():
            if component.summary:
                yield Pair(component.summary, replace(component, details=""))


def export(corpus: Corpus, path: str | os.PathLike[str]) -> None:
    """Write one line of JSON for each component."""
    resolver, documentation = corpus.resolver, corpus.language.documentation
    with Path(path).open("w", encoding="utf-8") as output:
        for file in files(corpus):
            for component, start, header in file.extraction.components() if file.has_candidates else ():
                outline = corpus.modules.outline(component.module)
                bases = outline.classes.get(component.api, []) if outline else []
                described: dict[str, str] = {}
                for each in dict.fromkeys([header, start]):
                    described |= documentation.parameter_descriptions(
                        documentation.docstring_of(file.source, each)
                    )
                row = {
                    "api": resolver.public(component.api),
                    "repository": file.repository,
                    "path": file.path,
                    "description": component.summary,
                    "parameters": {name: described.get(name, "") for name in component.parameters.split()},
                    "returns": described.get("return", ""),
                    "bases": [resolver.public(resolver.value(base) or base) for base in bases],
                }
                output.write(json.dumps(row, ensure_ascii=False) + "\n")
