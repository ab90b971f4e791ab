"""Turn ranked components into answers that go by the names their callers use.

Ranking joins calls to definitions by library and last name alone. Here, for the few that are shown, the uses
are resolved: that tells `DataFrame.mean` from `Series.mean`, and finds `numpy.array`, which only C defines.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from idiomary.ask.assistant import Candidate
from idiomary.ask.components import Trait, callee
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import UseKind
from idiomary.sast.resolution import Resolver
from idiomary.store.corpus import Corpus
from idiomary.store.words import WordUses

_USES_WEIGHT = 0.5  # among APIs of one name, the one that is used most is usually meant
_UNRANKED_PENALTY = 0.5  # for the most called of them, if it was not a candidate itself
_NAMESAKE_PENALTY = 2.0  # ten methods of one name would crowd out every other answer


class NamedApi(NamedTuple):
    api: str  # in full, so a builtin's has its prefix
    definition: str  # the name under which it is defined, as far as that is known
    score: float


class Naming:
    def __init__(self, corpus: Corpus) -> None:
        self._resolver, self._conventions = corpus.resolver, corpus.language.conventions
        self._used = lru_cache(2048)(partial(_used, corpus.word, corpus.resolver, self._conventions))

    def answers(self, candidates: Sequence[Candidate], k: int) -> list[NamedApi]:
        """`candidates` come best first."""
        groups = defaultdict(list)
        for candidate in candidates:
            component = candidate.component
            groups[self._conventions.namespace_of(component.api), component.name].append(candidate)
        found: dict[str, NamedApi] = {}
        for (library, word), group in groups.items():
            if sum(answer.score > group[0].score for answer in found.values()) >= k:
                break
            for answer in self._namesakes(library, word, group):
                if all(answer.definition != other.definition for other in found.values()):
                    found.setdefault(answer.api, answer)
        return sorted(found.values(), key=lambda answer: (-answer.score, answer.api))[:k]

    def _namesakes(self, library: str, word: str, group: list[Candidate]) -> Iterator[NamedApi]:
        """The APIs of one library and name. The best, counting its uses, gets the group's top score."""
        used, calls = self._used(library, word)
        top = group[0].score
        defined = (each for each in reversed(group) if not each.component.traits & Trait.UNDEFINED)
        scores = {each.component.api: each.score for each in defined}
        if calls:  # a variable or an attribute that only shares the name is no answer
            scores.setdefault(min(calls, key=lambda name: (-calls[name], name)), top - _UNRANKED_PENALTY)
        for name in scores:
            scores[name] += _USES_WEIGHT * math.log1p(used[name].total() if name in used else 0)
        ranked = sorted(scores, key=lambda name: (-scores[name], name))
        for repeat, name in enumerate(ranked):
            spellings = used.get(name) or Counter([self._resolver.public(name)])
            api = min(
                spellings, key=lambda each: (self._conventions.has_private_part(each), -spellings[each], each)
            )
            yield NamedApi(api, name, top + scores[name] - scores[ranked[0]] - repeat * _NAMESAKE_PENALTY)


def _used(
    read: Callable[[str], WordUses], resolver: Resolver, conventions: Conventions, library: str, word: str
) -> tuple[dict[str, Counter[str]], Counter[str]]:
    """The library's APIs of this name that are used, each with the public names of its uses.

    The second result counts the uses that show an API to be a function or a class: all but references.
    An inherited member goes by the class that defines it.
    """
    uses, wanted = read(word), callee(library, word)

    def is_in_library(name: str) -> bool:
        return conventions.namespace_of(name) == library and "()" not in name

    def public_and_short_first(name: str) -> tuple[bool, int]:
        return conventions.has_private_part(name), name.count(".")

    found: dict[str, Counter[str]] = defaultdict(Counter)
    calls: Counter[str] = Counter()
    terms = uses.starting(library)
    terms = np.setdiff1d(terms, uses.unresolved(terms), True)
    columns = uses.references(terms).to_pylist(), uses.nearest(terms).to_pylist(), uses.kinds[terms].tolist()
    alike: Counter[tuple[str, str, int]] = Counter()
    for written, count in zip(zip(*columns, strict=True), uses.counts[terms].tolist(), strict=True):
        alike[written] += count
    for (reference, nearest, kind), count in alike.items():
        if callee(conventions.namespace_of(reference), word) == wanted:
            api = resolver.definer(nearest)
            is_member = resolver.is_class(api.rpartition(".")[0])
            spellings = [resolver.public(api)] if is_member else [resolver.public(api), reference]
            if names := list(filter(is_in_library, spellings)):
                found[api][min(names, key=public_and_short_first)] += count
                if kind != UseKind.REFERENCE:
                    calls[api] += count
    return dict(found), calls
