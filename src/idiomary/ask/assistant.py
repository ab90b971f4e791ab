"""The pipeline: read a question, let the translation model propose, and let the reranker decide."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from idiomary.ask import decoding, mentions, preferences, reranking
from idiomary.ask.callers import Votes
from idiomary.ask.components import Component, Pair
from idiomary.ask.features import CandidateFeatures
from idiomary.ask.inventory import Inventory
from idiomary.ask.model import Model, shipped
from idiomary.ask.projects import named_in
from idiomary.ask.question import Question, read
from idiomary.sast.graph import Array

Feature = Callable[[str, Component], float]

# A question is answered only if some candidate accounts for this share of it, so off-topic ones get no guess.
_CONVINCING = 0.4
_RELATED = 0.1  # candidates that account for less are not shown
_FOLDS = 4  # of the cross-validation in `fit`; each trains one more table
_L2_PENALTY = 3.0  # keeps a few pairs from moving the weights far from the shipped ones
_NONE = np.empty(0, int)


class Candidate(NamedTuple):
    number: int  # in the inventory
    component: Component
    score: float
    relevance: float  # the share of the question that it accounts for
    is_known: bool  # whether it belongs to a well-known library
    precedent: float  # the similarity of the nearest question that it is known to answer


class Proposal(NamedTuple):
    numbers: Array
    candidates: CandidateFeatures
    features: dict[str, Array]


@dataclass(frozen=True)
class Assistant:
    inventory: Inventory
    model: Model = field(default_factory=shipped)
    preprocess: Callable[[str], str] = str  # applied to questions, and to the descriptions of pairs
    features: Mapping[str, Feature] = field(default_factory=dict)  # `fit` finds their weights
    shortlist: int = 100

    def read(self, question: str) -> Question:
        text = self.preprocess(question)
        projects = named_in(text, self.inventory)
        reading = read(projects.rest if projects else text, self.inventory, self.model.table)
        return replace(reading, projects=projects)

    def propose(
        self, question: Question, libraries: Collection[str] = (), named: Array = _NONE
    ) -> Proposal | None:
        """The components in `named` are proposed whatever their words, if they are in scope."""
        if not question.words:
            return None
        inventory = self.inventory
        votes = Votes(question, inventory.remarks)
        scores = decoding.channel(question, inventory)
        allowed = inventory.projects.in_libraries(libraries) if libraries else np.ones(len(scores), bool)
        if question.projects:
            allowed &= question.projects.members
        numbers = decoding.propose(question, scores, votes, inventory, allowed, self.shortlist)
        numbers = np.append(numbers, np.setdiff1d(named[allowed[named]], numbers))
        if not len(numbers):
            return None
        candidates = CandidateFeatures(question, votes, inventory, numbers)
        features = {"channel": scores[numbers] / np.sqrt(len(question.words)), **candidates.features()}
        for name, feature in self.features.items():
            features[name] = np.array([feature(question.text, each) for each in candidates.components], float)
        return Proposal(numbers, candidates, features)

    def rank(self, question: Question, libraries: Collection[str] = ()) -> list[Candidate]:
        """The candidates, best first."""
        named = mentions.apis(question.text, self.inventory)
        if not (proposal := self.propose(question, libraries, named)):
            return []
        candidates, is_named = proposal.candidates, np.isin(proposal.numbers, named)
        relevance = np.where(is_named, 1, candidates.relevance())
        scores = reranking.score(proposal.features, self.model.weights)
        scores = preferences.own_before_libraries(scores, relevance, candidates)
        scores = preferences.named_first(scores, is_named)
        columns = (
            each.tolist() for each in (scores, relevance, candidates.is_known, candidates.advice.nearest)
        )
        ranked = map(Candidate, proposal.numbers.tolist(), candidates.components, *columns)
        return sorted(ranked, key=lambda each: (-each.score, each.component.api))

    def relevant(self, question: Question, libraries: Collection[str] = ()) -> list[Candidate]:
        """The ranking, or nothing if even its best candidates account for little of the question.

        If the projects that the question names have nothing, all the others are tried.
        """
        ranked = self.rank(question, libraries) if question.informative.any() else []
        if any(each.relevance > _CONVINCING for each in ranked):
            return [each for each in ranked if each.relevance > _RELATED]
        return self.relevant(replace(question, projects=None), libraries) if question.projects else []

    def fit(self, pairs: Iterable[Pair]) -> "Assistant":
        """An assistant that has learned these pairs too, on top of what this one knows."""
        listed = list(pairs)
        weights = reranking.fit(self.held_out_examples(listed), self.model.weights, _L2_PENALTY)
        return replace(self, model=Model(self.translating(listed).model.table, weights))

    def translating(self, pairs: Sequence[Pair]) -> "Assistant":
        """An assistant whose translation table has learned these pairs too."""
        own = Model.trained(
            [Pair(self.preprocess(text), component) for text, component in pairs],
            self.inventory.conventions.stop_words,
        )
        table = self.model.table.plus(own.table)
        return replace(self, model=replace(self.model, table=table))

    def held_out_examples(self, pairs: Sequence[Pair]) -> list[reranking.Example]:
        """Score each pair with a table that has not seen it, or the reranker would overrate the table."""
        examples = []
        for fold in range(min(_FOLDS, len(pairs))):
            others = [pair for number, pair in enumerate(pairs) if number % _FOLDS != fold]
            examples += self.translating(others).examples(pairs[fold::_FOLDS])
        return examples

    def examples(self, pairs: Sequence[Pair]) -> list[reranking.Example]:
        found = []
        for description, component in pairs:
            if proposal := self.propose(self.read(description)):
                right = [each.signature == component.signature for each in proposal.candidates.components]
                found.append(reranking.Example(proposal.features, np.array(right)))
        return found
