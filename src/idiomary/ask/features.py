"""The reranker's features: the paper's word, phrase and document levels, and what call sites add."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from idiomary.ask.callers import Votes, damped
from idiomary.ask.components import Component, Field, Trait, library_keys, word_keys
from idiomary.ask.inventory import Inventory
from idiomary.ask.question import Question
from idiomary.ask.words import terms
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions

Features = Iterator[tuple[str, Array]]

PRIVATE_MODULE = re.compile(r"(?:^|[./])(?:_|(?:internal|impl)\b)|^(?:com\.)?sun\.")
_TEXTS = ("name", "owner", "module", "parameters", "summary")

# These decide whether a candidate is relevant enough to be shown.
_EXPECTED_WORDS = 8  # a longer question gives background, which no answer can account for
_IMPLIED_RATIO = 5  # a candidate implies a word if it makes the word this much likelier than it is at large
_NEARNESS_POWER = 1.5  # two questions are somewhat similar if they share only "check if"

# These shape features. The shipped weights were fitted with them, so retrain after a change.
# A share is the weight of one source of words in a mixture.
_LIBRARY_SHARE, _OWNER_SHARE = 2, 0.05
_NAME_SHARE, _SUMMARY_SHARE, _DETAILS_SHARE = 0.3, 0.4, 0.3
_TRANSLATION_SHARE = 0.4  # of the name's translations, and of the summary's
_SIGNATURE_SHARES = (0.6, 0.2, 0.08, 0.12)  # of the first four `_TEXTS`
_EXACT_SHARE = 0.4  # of an exact match in a signature
_SINGLE_TEXT_SHARE = 0.25  # of an exact match, when one text is scored alone
# A padding is a number of words added to a text's length, so that short texts do not dominate.
_NAME_PADDING, _SUMMARY_PADDING, _DETAILS_PADDING = 1, 4, 20
_SIGNATURE_PADDING, _SINGLE_TEXT_PADDING = 0.5, 2
_PRODUCT_SCALE = 3  # brings a product to the size of the other features, which share one penalty
_MIN_FRAGMENT = 3  # letters; a shorter piece of a word turns up in names by chance


class Bags:
    """One text of each candidate against a question. Matrices have a row for each word of the question."""

    def __init__(self, question: Question, texts: Sequence[Sequence[int]]) -> None:
        self.texts = texts
        self.lengths = np.fromiter(map(len, texts), int)
        self._holders = np.repeat(np.arange(len(texts)), self.lengths)
        flat = np.fromiter(chain.from_iterable(texts), np.uint64)
        self.equal = question.terms[:, None] == flat
        self.translated = translations(question, flat)
        self.has = self.summed(self.equal) > 0

    def summed(self, matrix: Array) -> Array:
        return np.array(
            [np.bincount(self._holders, row, len(self.texts)) for row in np.atleast_2d(matrix)], float
        )

    def mean(self, matrix: Array) -> Array:
        return np.asarray(self.summed(matrix) / np.maximum(self.lengths, 1))


def translations(question: Question, sources: Array) -> Array:
    """t(word | source) for each word of the question."""
    return np.array(
        [np.append(word.probabilities, 0)[positions(word.sources, sources)] for word in question.words]
    )


class CandidateFeatures:
    """How well each candidate fits a question. Every feature has one value for each candidate."""

    def __init__(self, question: Question, votes: Votes, inventory: Inventory, candidates: Array) -> None:
        self._question, self._votes = question, votes
        self.inventory, self.numbers = inventory, candidates
        self.components = [inventory.component(number) for number in candidates.tolist()]
        libraries = (inventory.conventions.library_of(each.module) for each in self.components)
        self.is_known = np.array(list(map(inventory.conventions.is_known_library, libraries)))
        self._keys = inventory.keys[inventory.groups[candidates]]
        texts = zip(
            *(_texts(each, inventory.conventions.stop_words) for each in self.components), strict=True
        )
        self._bags = {name: Bags(question, each) for name, each in zip(_TEXTS, texts, strict=True)}
        self._in_details = np.array(
            [_among(word.holders[word.fields == Field.DETAILS], candidates) for word in question.words]
        )
        self._stated = np.logical_or.reduce([self._in_details, *(bag.has for bag in self._bags.values())])
        self._by_name = self._bags["name"].mean(self._bags["name"].translated)
        self._by_api = translations(question, self._keys)
        self._by_library = translations(question, library_keys(self._keys))
        self.advice = question.advice.of(self._keys)

    def features(self) -> dict[str, Array]:
        kinds = self._mixtures, self._words, self._phrases, self._document, self._call_sites, self._precedents
        found = {name: values for kind in kinds for name, values in kind()}
        return found | dict(_products(found))

    def relevance(self) -> Array:
        """The share of the question that each candidate, its callers or its precedents account for."""
        question = self._question
        implied = np.maximum(self._by_name, self._by_api) > _IMPLIED_RATIO * question.frequencies[:, None]
        informative = question.importance * question.informative
        share = informative @ (self._stated | implied) / (informative.sum() or 1)
        share *= max(1, len(question.words) / _EXPECTED_WORDS)
        return np.asarray(
            np.max([share, self._votes.coverage(self._keys), self.advice.nearest**_NEARNESS_POWER], axis=0)
        )

    def says_all(self) -> Array:
        """Whether each candidate's full name and summary have every word of the question that matters."""
        said = np.logical_or.reduce([self._bags[text].has for text in ("name", "owner", "module", "summary")])
        return np.asarray(said[self._question.informative].all(0))

    def _gain(self, probabilities: Array) -> Array:
        """The log likelihood ratio of the question, damped so that long questions do not drown the priors."""
        ratios = np.log1p(probabilities / self._question.frequencies[:, None])
        return np.asarray(ratios.sum(0) / np.sqrt(len(ratios)))

    def _mixtures(self) -> Features:
        """All sources at once, so that a word which the library explains (`dataframe`) adds little."""
        name, owner, summary = (self._bags[text] for text in ("name", "owner", "summary"))
        lengths = self.inventory.components.lengths[Field.DETAILS, self.numbers]
        setting = _LIBRARY_SHARE * self._by_library + _OWNER_SHARE * owner.has
        stated = _NAME_SHARE * name.has / (name.lengths + _NAME_PADDING)
        stated += _SUMMARY_SHARE * summary.has / (summary.lengths + _SUMMARY_PADDING)
        detailed = _DETAILS_SHARE * self._in_details / (lengths + _DETAILS_PADDING)
        implied = (
            _TRANSLATION_SHARE * self._by_name
            + _TRANSLATION_SHARE * summary.mean(summary.translated)
            + self._by_api
        )
        yield "setting explains", self._gain(setting)
        yield "text explains", self._gain(setting + stated + detailed)
        yield "translation explains", self._gain(setting + implied)
        yield "all explains", self._gain(setting + stated + detailed + implied)
        yield (
            "all covers",
            self._gain(
                np.minimum(
                    setting + stated + detailed + implied,
                    _IMPLIED_RATIO * self._question.frequencies[:, None],
                )
            ),
        )
        signature = sum(
            share * bag.summed(bag.translated + _EXACT_SHARE * bag.equal) / (bag.lengths + _SIGNATURE_PADDING)
            for share, bag in zip(_SIGNATURE_SHARES, self._bags.values(), strict=False)
        )
        yield "signature explains", self._gain(np.asarray(signature))
        own = (stated + implied) / (self._question.frequencies[:, None] + setting)
        yield "best word", np.log1p(own).max(0)

    def _words(self) -> Features:
        question = self._question
        for text, bag in self._bags.items():
            yield (
                f"{text} matches",
                self._gain(_SINGLE_TEXT_SHARE * bag.has / (bag.lengths + _SINGLE_TEXT_PADDING)),
            )
            yield f"{text} translates", self._gain(bag.mean(bag.translated))
            yield f"{text} is covered", bag.mean(bag.equal.any(0))[0]
            yield f"{text} length", np.log1p(bag.lengths)
        name, owner, parameters = (self._bags[text] for text in ("name", "owner", "parameters"))
        implied = np.log1p(name.translated / question.frequencies[:, None]).max(0, initial=0)
        unexplained = np.exp(-implied) * ~name.equal.any(0)
        yield "name is implied", name.mean(implied)[0]
        yield "name is unexplained", name.summed(unexplained)[0]
        yield "name is whole", name.mean(name.equal.any(0))[0] == 1
        yield "name or owner matches", question.importance @ (name.has | owner.has)
        yield "signature matches", question.importance @ (name.has | owner.has | parameters.has)
        yield "anything matches", question.importance @ self._stated
        early = 1 / np.sqrt(1 + np.arange(len(question.words)))
        yield "name matches early", early @ name.has
        yield "name translates early", early @ np.log1p(self._by_name / question.frequencies[:, None])

    def _phrases(self) -> Features:
        question = self._question
        asked = question.terms.tolist()
        pairs = set(pairwise(asked))
        for text in ("name", "owner", "summary"):
            shared = [len(pairs.intersection(pairwise(each))) for each in self._bags[text].texts]
            yield f"{text} shares a phrase", np.sqrt(shared)
        for text in ("name", "summary"):
            openings = np.array([each[0] if each else 0 for each in self._bags[text].texts], np.uint64)
            yield f"{text} opens alike", openings == question.terms[0]
            yield (
                f"{text} opens by translation",
                np.log1p(translations(question, openings)[0] / question.frequencies[0]),
            )
        for text in ("name", "owner"):
            names = [getattr(component, text) for component in self.components]
            spellings = {name: _spelled(question, name) for name in set(names)}
            covered, importance = np.array([spellings[name] for name in names]).T
            yield f"{text} is spelled", covered
            yield f"{text} abbreviates", importance
        endings = np.array([each[-1] if each else 0 for each in self._bags["name"].texts], np.uint64)
        yield "name ends with a match", np.isin(endings, question.terms)
        written = set(re.findall(r"\w+", question.text.lower()))
        yield "name is written", np.array([each.name.lower() in written for each in self.components])

    def _document(self) -> Features:
        lengths = self.inventory.components.lengths[Field.DETAILS, self.numbers]
        yield "details match", self._gain(self._in_details / (lengths + _DETAILS_PADDING))
        yield "details cover", self._question.importance @ self._in_details
        yield "details length", np.log1p(lengths)
        for trait in ~Trait.DETACHED:
            yield f"is {str(trait.name).lower()}", self.inventory.traits[self.numbers] & trait > 0
        conventions, modules = self.inventory.conventions, [each.module for each in self.components]
        yield (
            "module is private",
            np.array([bool(PRIVATE_MODULE.search(each)) for each in modules]),
        )
        libraries = [terms(conventions.library_of(each), conventions.stop_words) for each in modules]
        yield "library is well known", self.is_known
        yield "library is named", np.asarray(Bags(self._question, libraries).has.any(0))
        yield "library translates", self._gain(self._by_library)

    def _call_sites(self) -> Features:
        keys, usage, votes = self._keys, self.inventory.usage, self._votes
        words, libraries = word_keys(keys), library_keys(keys)
        yield "api translates", self._gain(self._by_api)
        yield "api breadth", np.log1p(usage.breadth[keys])
        yield "api repositories", np.log1p(usage.repositories[keys])
        yield "api is called", usage.repositories[keys] > 0
        yield "word breadth", np.log1p(usage.word_breadth[words])
        yield "library breadth", np.log1p(usage.library_breadth[libraries])
        yield "library reach", np.log1p(usage.library_reach[libraries])
        yield "api votes", damped(votes.for_api[keys])
        yield "word votes", damped(votes.for_word[words])
        yield "library votes", np.log1p(votes.for_library[libraries])

    def _precedents(self) -> Features:
        libraries = self._question.advice_on_libraries.of(library_keys(self._keys))
        for level, advice in (("api", self.advice), ("library", libraries)):
            yield f"{level} precedent is near", _PRODUCT_SCALE * advice.nearest**2
            yield f"{level} precedents vote", damped(advice.votes)
            yield f"{level} precedents explain", advice.explains
            yield f"{level} precedents", np.log1p(advice.counts)


def _products(features: dict[str, Array]) -> Features:
    """A weighted sum cannot say that one kind of evidence counts for more in the presence of another."""
    fit = features["all explains"] - features["all explains"].mean()
    yield "popular and fitting", features["api repositories"] * fit / _PRODUCT_SCALE
    is_known = features["library is well known"]
    yield (
        "well known and asked before",
        is_known * np.sqrt(features["api precedent is near"].max() / _PRODUCT_SCALE),
    )
    yield "own and named whole", ~is_known * features["name is whole"] * features["name length"]
    yield "own, used and matching", ~is_known * features["api is called"] * features["name or owner matches"]
    yield "undefined but translates", features["is undefined"] * features["api translates"]


def _among(holders: Array, candidates: Array) -> Array:
    return np.asarray(np.isin(candidates, holders, kind="table"))


@lru_cache(10_000)
def _texts(component: Component, stop_words: frozenset[str]) -> tuple[list[int], ...]:
    return tuple(terms(getattr(component, text), stop_words) for text in _TEXTS)


def _spelled(question: Question, name: str) -> tuple[float, float]:
    """How much of a name such as `listdir` the question's words spell, and how important they are."""
    name = name.lower().replace("_", "")
    covered, importance = set[int](), 0.0
    for word, weight in zip(question.words, question.importance, strict=True):
        if len(word.text) >= _MIN_FRAGMENT and (start := name.find(word.text[:_MIN_FRAGMENT])) >= 0:
            length = next(n for n in range(len(word.text), 0, -1) if name.startswith(word.text[:n], start))
            covered.update(range(start, start + length))
            importance += weight * length / len(word.text)
    return len(covered) / max(len(name), 1), importance
