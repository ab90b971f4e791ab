"""Read a query's names in all that the caller may see, and take their uses from what it is filtered to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from idiomary import deadlines
from idiomary.engine.answers import ApiCount, Interpretation
from idiomary.engine.names.ambiguity import Reader
from idiomary.engine.names.keywords import passing
from idiomary.engine.names.meanings import Meaning
from idiomary.engine.names.parsing import Keyword, TypedName
from idiomary.engine.names.suggestions import suggestions
from idiomary.idioms.uses import Api
from idiomary.store.corpus import Corpus
from idiomary.store.words import Sites

_MAX_LISTED = 5


@dataclass(frozen=True)
class Reading(Api):
    """An API as a query asked for it. It holds plain values only, since searches carry it to workers."""

    key: str  # a spelling that means nothing else
    keywords: tuple[Keyword, ...]


class Names:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self.reader = corpus, Reader(corpus)

    def interpret(self, name: str, keywords: Sequence[Keyword] = ()) -> tuple[Reading | None, Interpretation]:
        query, meanings = str(TypedName(name, tuple(keywords))), self.reader.read(name)
        if not meanings:
            near = suggestions(self._corpus, self.reader, name)
            return None, Interpretation(query, suggestions=self._listed(near, keywords))
        chosen, others = self._reading(meanings[0], keywords), self._listed(meanings[1:], keywords)
        hidden = meanings[0].count - chosen.count
        return chosen, Interpretation(query, chosen.name, chosen.count, others, hidden_uses=hidden)

    def in_full(self, name: str) -> Reading:
        """What a full name stands for, used or not."""
        return self._reading(self.reader.meanings.named(name), ())

    def possible(self, api: Api) -> Sites:
        """Uses of a member's name on receivers of unknown class, other than those that it already has."""
        if isinstance(api, Reading):
            for meaning in self.reader.read(api.key)[:1]:
                if meaning.member_of:
                    return self._wanted(meaning.member_of.select(meaning.possible), api.keywords)
        return [np.empty(0, int) for _ in self._corpus.segments]

    def offered(self, meanings: Iterable[Meaning], keywords: Sequence[Keyword] = ()) -> Iterator[ApiCount]:
        """Each meaning once, as a query that opens it and the count that this shows. None is empty."""
        seen = set()
        for meaning in meanings:
            deadlines.check()
            if meaning.key in seen or not (spelled := self.reader.spelled(meaning)):
                continue
            seen.add(meaning.key)
            name, opened = spelled
            count = opened.count
            if keywords or self._corpus is not self._corpus.unfiltered:
                count = sum(map(len, self._wanted(self.reader.meanings.sites(opened), keywords)))
            if count:
                yield ApiCount(str(TypedName(name, tuple(keywords))), count)

    def _listed(self, meanings: Iterable[Meaning], keywords: Sequence[Keyword]) -> list[ApiCount]:
        return list(islice(self.offered(meanings, keywords), _MAX_LISTED))

    def _reading(self, meaning: Meaning, keywords: Sequence[Keyword]) -> Reading:
        name, _ = self.reader.spelled(meaning) or (meaning.name, meaning)
        sites = self._wanted(self.reader.meanings.sites(meaning), keywords)
        return Reading(name, sites, meaning.key, tuple(keywords))

    def _wanted(self, sites: Sites, keywords: Sequence[Keyword]) -> Sites:
        return passing(self._corpus, self._corpus.keep(sites), keywords)
