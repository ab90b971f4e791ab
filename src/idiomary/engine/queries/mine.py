"""A team's conventions, with no query: the best idiom of each API that many of its files use.

Tests are left out, since their fixtures are nobody's convention, and generated code has next to no say. The
organisation's own APIs go before libraries, which any programmer can look up elsewhere, and an idiom counts
for more the more it says.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse, islice, tee

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import MinedIdiom, MineResponse
from idiomary.engine.executors.local import Executor
from idiomary.engine.names.finding import find_named
from idiomary.engine.names.parsing import check_range
from idiomary.engine.queries.search import MAX_IDIOMS, idioms_of
from idiomary.idioms.search.search import Search
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.references import BUILTINS
from idiomary.store.corpus import Corpus

_FILES_READ, _NAMES_READ = 8000, 2000  # to choose the APIs
_OWN_APIS_PER_IDIOM, _OTHER_APIS_PER_IDIOM, _SPARE_APIS = 2, 1, 5  # how many are searched
_LIBRARY_WEIGHT, _STANDARD_LIBRARY_WEIGHT = 0.3, 0.1
_MIN_SUPPORT = 2
# A file weighs its quality to this power: 1 for ordinary code, 1/16 if vendored and 1/625 if generated.
_QUALITY_POWER = 4


def mine(corpus: Corpus, k: int, executor: Executor) -> MineResponse:
    """The corpus must leave out tests."""
    check_range("k", k, MAX_IDIOMS)
    names = tee(islice(_widely_used(corpus), _NAMES_READ))
    is_own = partial(_is_own, corpus)
    own = islice(filter(is_own, names[0]), _OWN_APIS_PER_IDIOM * k + _SPARE_APIS)
    others = islice(filterfalse(is_own, names[1]), _OTHER_APIS_PER_IDIOM * k + _SPARE_APIS)
    found = []
    for best in executor.map(partial(_best_idiom, corpus), [*own, *others]):
        deadlines.check()  # a worker in another process knows of no deadline
        if best:
            found.append(best)
    idioms, shown = [], set[frozenset[str]]()
    for _, mined in sorted(found, key=lambda each: (-each[0], each[1].api)):
        # One idiom is found once from each API in it.
        words = frozenset(_shared_words(mined))
        if not any(words <= earlier for earlier in shown):
            shown.add(words)
            idioms.append(mined)
    return MineResponse(idioms[:k])


def _widely_used(corpus: Corpus) -> Iterator[str]:
    """Builtins are the language itself. They come up where they are part of another API's idiom."""
    for text in map(corpus.label, corpus.derived(_labels_by_files)):
        name = text.removesuffix("(#)")
        if "." in name and not name.startswith(("#", BUILTINS)):
            yield name


def _labels_by_files(corpus: Corpus) -> Array:
    """The labels of calls, decorators and base classes, those in the most files first.

    In a large corpus, a sample of the files tells as much. They are chosen by a hash of their paths.
    """
    step = 1 + sum(np.count_nonzero(owner >= 0) for owner in corpus.owners) // _FILES_READ
    labels, qualities = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for segment, owner in zip(corpus.segments, corpus.owners, strict=True):
        is_read = (owner >= 0) & (segment.files["place"] % np.uint64(step) == 0)
        if is_read.any():
            rows = np.flatnonzero(is_read[segment.site_files[: segment.kind_starts[UseKind.OVERRIDE]]])
            pairs = np.sort(segment.label_at(rows).astype(np.int64) << 31 | segment.site_files[rows])
            found, files = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], 1 << 31)
            labels.append(found)
            qualities.append(segment.files["quality"][files])
    distinct, numbers = np.unique(np.concatenate(labels), return_inverse=True)
    return distinct[np.argsort(-np.bincount(numbers, _weights(np.concatenate(qualities))), kind="stable")]


def _weights(qualities: Array) -> Array:
    """Integers, so that their sums do not depend on how the index is stored."""
    return np.asarray(np.rint(10_000 * qualities**_QUALITY_POWER), np.int64)


def _is_own(corpus: Corpus, name: str) -> bool:
    conventions = corpus.language.conventions
    library = conventions.library_of(name)
    return library in corpus.modules.packages and not conventions.is_known_library(library)


def _best_idiom(corpus: Corpus, name: str) -> tuple[float, MinedIdiom] | None:
    uses = find_named(corpus, name)
    example = next(Search(uses).examples(), None) if uses.parts else None
    if not example or not example.value:
        return None
    (idiom,) = idioms_of(uses, [example])
    if idiom.support < _MIN_SUPPORT:
        return None
    qualities = np.concatenate([part.segment.files["quality"][part.units["file"]] for part in uses.parts])
    score = example.value * idiom.support**0.5 * _weights(qualities).sum() / len(qualities)
    if not _is_own(corpus, name):
        score *= (
            _STANDARD_LIBRARY_WEIGHT if corpus.language.conventions.is_standard(name) else _LIBRARY_WEIGHT
        )
    return score, MinedIdiom(uses.apis[0].name, uses.distinct_units, idiom)


def _shared_words(mined: MinedIdiom) -> list[str]:
    code = mined.idiom.code
    return re.findall(r"\w+", " ".join(code[span.start : span.end] for span in mined.idiom.shared))
