"""The things that a name can mean: one API, a member of any class, or a member of variables of one name."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from idiomary.engine.names.parsing import EXACTLY
from idiomary.engine.names.terms import Known, Terms, terms_reader
from idiomary.sast.graph import UseKind
from idiomary.sast.references import BUILTINS, last_word
from idiomary.store.corpus import Corpus
from idiomary.store.words import Sites

_MAX_COMPARED = 12
_MAX_CLASSES = 5
# What a use counts for its class's parent: a base class wins only if many subclasses share the uses.
_ANCESTOR_SHARE = 0.75


@dataclass(frozen=True)
class Meaning:
    name: str  # as people write it, which may mean something else as well
    key: str  # a spelling that means nothing else
    terms: Mapping[Terms, list[int]]  # of several words, if imports rename it
    member_of: Terms | None = None  # if it is a member, the word whose unknown receivers may be further uses

    @cached_property
    def count(self) -> int:
        return sum(word.count(terms) for word, terms in self.terms.items())

    @cached_property
    def calls(self) -> int:
        return sum(
            word.count(term for term in terms if word.uses.kinds[term] == UseKind.CALL)
            for word, terms in self.terms.items()
        )

    @cached_property
    def possible(self) -> list[int]:
        """Terms of `member_of`."""
        return sorted({*self.member_of.unknown} - {*self.terms[self.member_of]}) if self.member_of else []


class Meanings:
    def __init__(self, corpus: Corpus) -> None:
        """The corpus is all that the caller may see."""
        self._corpus, self._resolver, self.known = corpus, corpus.resolver, Known(corpus)
        self.terms, self.aliases = corpus.derived(terms_reader), corpus.derived(_aliases_reader)

    def sites(self, meaning: Meaning) -> Sites:
        return self._corpus.union([word.uses.select(terms) for word, terms in meaning.terms.items()])

    def named(self, name: str) -> Meaning:
        """What a full name stands for. A member that is reached through a variable goes by its class."""
        target = next(iter(self._resolver.apis(name)), name)
        if "()" in name or (self.known.is_member(target) and not self.known.is_member(name)):
            return self.api(target)
        return self.api(target, name)

    def api(self, target: str, name: str = "") -> Meaning:
        """Every use that resolves to `target`, under whatever name it was made."""
        word, is_member = self.terms(last_word(target)), self.known.is_member(target)
        words = {word, self.terms(last_word(name or target))}
        if not is_member:
            renamed = list(self.aliases(last_word(target), "as"))
            # A default export goes by its module's name, which a barrel file may rename once more.
            renamed += [again for each in renamed if "/" in each for again in self.aliases(each, "as")]
            words.update(map(self.terms, renamed))
        terms = {each: each.of(target) for each in words}
        if not name and not is_member:
            name = next(iter(most(_spellings(terms))), "")
        name = self._resolver.preferred(name, target) if name else self._resolver.public(target)
        name = name.removeprefix(BUILTINS)
        return Meaning(name, EXACTLY + target, terms, word if is_member else None)

    def on_any(self, word: str) -> Meaning:
        terms = self.terms(word)
        return Meaning("." + word, "." + word, {terms: terms.members})

    def on_variable(self, variable: str, word: str) -> list[Meaning]:
        """`df.groupby`, then the classes that `df` is known to be, then `.groupby`.

        The first goes by a class's name only if all its uses are certain to be that class's.
        """
        terms = self.terms(word)
        written = terms.on_variables.get(variable, [])
        classes = [self.api(target) for target in self._classes(terms, written)[:_MAX_CLASSES]]
        usual = self._corpus.language.conventions.usual_aliases.get(variable)
        if usual:
            classes.insert(0, self.named(f"{usual}.{word}"))
        certain = set(classes[0].terms.get(terms, []) if classes else [])
        if usual or 2 * terms.count(certain.intersection(written)) > terms.count(written):
            chosen = certain.union(term for term in written if not terms.apis(term))
        else:
            chosen = set(written)
        if chosen != certain:
            classes.insert(0, Meaning(f"{variable}.{word}", f".{variable}.{word}", {terms: [*chosen]}, terms))
        found = used(classes)
        return [*found, every] if found and (every := self.on_any(word)).count > found[0].count else found

    def _classes(self, terms: Terms, written: list[int]) -> list[str]:
        """The members that some terms are uses of, each under a class that defines it."""
        votes: Counter[str] = Counter()
        for term in written:
            definers = dict.fromkeys(map(self._resolver.definer, terms.apis(term)))
            for height, api in enumerate(definers):
                votes[api] += round(100 * _ANCESTOR_SHARE**height) * terms.uses.counts[term]
        return most(votes)

    def ending_in(self, query: str) -> list[Meaning]:
        terms, ending = self.terms(last_word(query)), "." + query
        uses: Counter[str] = Counter()
        for term, reference in enumerate(terms.uses.references):
            for number, api in enumerate(terms.apis(term)):
                if api.endswith(ending) or (not number and reference.endswith(ending)):
                    uses[api] += terms.uses.counts[term]
        return list(map(self.api, most(uses)))

    def is_module(self, meaning: Meaning) -> bool:
        """A module is stored as used wherever a name is reached through it, but it is no API."""
        target = meaning.key.removeprefix(EXACTLY)
        return not meaning.calls and self.known.is_module(target) and not self.known.is_member(target)

    def may_be_used(self, meaning: Meaning) -> bool:
        """Whether a member that surely exists has uses that could be its own."""
        target = meaning.key.removeprefix(EXACTLY)
        return self.known.exists(self._resolver.definer(target)) and bool(meaning.possible)


def most(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_COMPARED]


def used(meanings: Iterable[Meaning]) -> list[Meaning]:
    """Those that have uses, each once."""
    found: dict[str, Meaning] = {}
    for meaning in meanings:
        if meaning.count:
            found.setdefault(meaning.key, meaning)
    return list(found.values())


def _aliases_reader(corpus: Corpus) -> Callable[[str, str], Counter[str]]:
    """The corpus keeps this, and must be freed as soon as nothing else holds it."""
    return lru_cache(maxsize=4096)(partial(Corpus.aliases, weakref.proxy(corpus)))


def _spellings(terms: Mapping[Terms, list[int]]) -> Counter[str]:
    found: Counter[str] = Counter()
    for word, numbers in terms.items():
        for term in numbers:
            found[word.uses.references[term]] += word.uses.counts[term]
    return found
