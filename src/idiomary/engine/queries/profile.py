"""What goes with a query's APIs: the APIs called beside them, their keyword arguments and repositories.

A companion tells something as far as it takes a larger share of the calls in these units than of all calls,
which `len` does not. Its units are damped by repository, as votes for idioms are.
"""

from collections.abc import Sequence

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import ApiKeywords, Companion, KeywordCount, ProfileResponse, RepositoryCount
from idiomary.engine.names.ambiguity import Reader
from idiomary.engine.names.finding import find
from idiomary.engine.names.keywords import KEYWORD_SUFFIX, calls_among, keyword_nodes
from idiomary.engine.names.parsing import check_range, is_name
from idiomary.idioms.search.sampling import REPOSITORY_DAMPING
from idiomary.idioms.uses import Uses
from idiomary.sast import kinds
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id
from idiomary.sast.references import BUILTINS
from idiomary.store.arrays import spans
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

MAX_LISTED = 100
_SAMPLE_SIZE = 1000
_MIN_LIFT = 3
_MIN_LIFT_OF_BUILTINS = 8  # at 3, `str` goes with `json.load`, and `float` with `numpy.mean`
_MIN_SHARE = 0.02


def profile(corpus: Corpus, query: str | Sequence[str], k: int) -> ProfileResponse:
    check_range("k", k, MAX_LISTED)
    _, uses = find(corpus, query)
    if not uses.parts:
        return ProfileResponse(0, [], [], [])
    arguments = [_keywords(uses, api, k) for api in range(len(uses.apis))]
    sampled = min(uses.distinct_units, _SAMPLE_SIZE)
    return ProfileResponse(sampled, _companions(uses, sampled, k), arguments, _repositories(uses))


def _repositories(uses: Uses) -> list[RepositoryCount]:
    owners = [uses.corpus.owners[part.position][part.segment.site_files[part.rows]] for part in uses.parts]
    calls, names = np.bincount(np.concatenate(owners)), uses.corpus.snapshot.repositories
    ranked = np.argsort(-calls, kind="stable")[: np.count_nonzero(calls)]
    return [RepositoryCount(names[each], int(calls[each])) for each in ranked]


def _keywords(uses: Uses, api: int, k: int) -> ApiKeywords:
    """Only calls pass keywords, so other uses are no part of the total."""
    labels, total = [np.empty(0, np.uint32)], 0
    for part in uses.parts:
        deadlines.check()
        calls = calls_among(part.segment, part.rows_of(api))
        total += len(calls)
        labels.append(part.segment.field_at("label", keyword_nodes(part.segment, calls)))
    passed, counts = np.unique(np.concatenate(labels), return_counts=True)
    keywords = [
        KeywordCount(uses.corpus.label(passed[each]).removesuffix(KEYWORD_SUFFIX), int(counts[each]))
        for each in np.argsort(-counts, kind="stable")[:k]
    ]
    return ApiKeywords(
        uses.apis[api].name, total, sorted(keywords, key=lambda each: (-each.calls, each.name))
    )


def _companions(uses: Uses, sampled: int, k: int) -> list[Companion]:
    corpus = uses.corpus
    written, originals, repositories = _calls_beside(uses)
    if not len(written):  # code that only reads or subclasses an API need not call anything
        return []
    labels, label_of_call, calls = np.unique(written, return_inverse=True, return_counts=True)
    everywhere, shares = corpus.derived(_call_shares)
    places = np.minimum(everywhere.searchsorted(labels), len(everywhere) - 1)
    lift = calls / len(written) / shares[places] * (everywhere[places] == labels)

    width = len(corpus.snapshot.repositories)
    in_units = np.unique((label_of_call * sampled + originals) * width + repositories)
    units = np.bincount(np.unique(in_units // width) // sampled)
    pairs, in_repository = np.unique(
        in_units // (width * sampled) * width + in_units % width, return_counts=True
    )
    votes = np.bincount(pairs // width, in_repository**REPOSITORY_DAMPING)

    own = np.concatenate([part.segment.label_at(part.rows) for part in uses.parts])
    is_common = units >= max(_MIN_SHARE * sampled, min(sampled, 2))
    # In a small corpus the sampled units hold many of all calls, and no share can grow by much.
    enough = np.sqrt(corpus.call_count / len(written))
    builtins = [label_id(f"{BUILTINS}{name}(#)") for name in corpus.language.conventions.builtins]
    needed = np.where(np.isin(labels, builtins), _MIN_LIFT_OF_BUILTINS, _MIN_LIFT)
    telling = np.flatnonzero(is_common & (lift >= np.minimum(needed, enough)))
    telling = telling[np.isin(labels[telling], own, invert=True)]
    scores = votes[telling] * np.sqrt(units[telling]) * np.log1p(lift[telling])
    found: dict[str, Companion] = {}
    reader = Reader(corpus)
    for each in telling[np.argsort(-scores, kind="stable")]:
        deadlines.check()
        name = corpus.label(labels[each]).removesuffix("(#)").removeprefix("#")
        if is_name(name, corpus.language.conventions):
            meaning = reader.meanings.on_any(name[1:]) if name[0] == "." else reader.meanings.named(name)
            if spelled := reader.spelled(meaning):
                found.setdefault(meaning.key, Companion(spelled[0], int(units[each])))
        if len(found) == k:
            break
    return list(found.values())


def _calls_beside(uses: Uses) -> tuple[Array, Array, Array]:
    """Every call in a sample of the units: its label, its unit's original, and its repository."""
    columns, start = [], 0
    for part in uses.parts:
        deadlines.check()
        leads = np.unique(part.leads["unit"], return_index=True)[1]
        # Originals are numbered by fingerprint, so the first are a fair sample wherever they are stored.
        leads = leads[uses.originals[start + leads] < _SAMPLE_SIZE]
        first, end = part.anchors.bounds[leads].T
        nodes, of_unit = spans(first, end - first)
        is_call = part.segment.field_at("kind", nodes) == kinds.CALL
        lead = start + leads[of_unit[is_call]]
        columns.append(
            (part.segment.field_at("label", nodes[is_call]), uses.originals[lead], uses.repositories[lead])
        )
        start += len(part.leads)
    labels, originals, repositories = map(np.concatenate, zip(*columns, strict=True))
    return labels, originals, repositories


def _call_shares(corpus: Corpus) -> tuple[Array, Array]:
    """The labels of the corpus's calls, sorted, and the share of all calls that each has."""
    written = np.concatenate(list(map(Segment.label_at, corpus.segments, corpus.visible_calls())))
    labels, calls = np.unique(written, return_counts=True)
    return labels, calls / len(written)
