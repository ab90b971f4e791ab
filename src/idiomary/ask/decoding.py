"""Score every component by the noisy channel, and propose the best to the reranker.

p(question | component) is Model 1's, mixed with the component's own words and with each word's frequency at
large. Divided by that frequency, it is 1 for a component that matches nothing, so only the components
in the words' postings need to be scored.
"""

import numpy as np

from idiomary.ask.callers import Votes, damped
from idiomary.ask.components import Field, Trait
from idiomary.ask.features import translations
from idiomary.ask.inventory import Inventory
from idiomary.ask.question import Question, QuestionWord
from idiomary.ask.scores import best
from idiomary.sast.graph import Array

# The mixture. The shipped reranker was fitted to its scores, so retrain after a change.
_FIELD_SHARES = np.array([0.35, 0.15, 0.35, 0.25])  # of an exact match in each field
_FIELD_PADDING = np.array(
    [1, 2, 4, 20]
)  # words added to each field's length, so that short ones do not dominate
# For each field that is translated, its share and how many of a word's likeliest sources are looked up.
_TRANSLATED = {Field.NAME: (0.4, 40), Field.CONTEXT: (0.3, 8)}
_API_SHARE = 0.8  # of a translation from the API as a whole

# The shortlist. These decide only which components the reranker sees.
_USAGE_WEIGHT, _VOTE_WEIGHT, _LIBRARY_WEIGHT, _PRIVATE_PENALTY = 1.5, 0.75, 0.7, 1.0
_ADVICE_WEIGHT = 4.0  # of the precedents, beside callers' votes
_MAX_NAMESAKES = 4  # one common method name would otherwise fill the list
_OVERSAMPLING = 20  # so that the list is still full after namesakes are dropped


def channel(question: Question, inventory: Inventory) -> Array:
    """The log likelihood ratio of each component."""
    scores = np.zeros(len(inventory.components), np.float32)
    probabilities = np.zeros_like(scores)
    for word in question.words:
        holders, amounts = _probabilities(word, inventory)
        np.add.at(probabilities, holders, amounts)
        scores[holders] += np.log1p(probabilities[holders] / word.frequency)  # a repeated holder adds once
        probabilities[holders] = 0
    return scores


def propose(
    question: Question, scores: Array, votes: Votes, inventory: Inventory, allowed: Array, count: int
) -> Array:
    """The best `count` by words and usage, and half as many by words alone, as nothing calls a new API."""
    support = np.zeros_like(scores)
    voted, ballots = inventory.keyed(votes.for_api.keys)
    support[voted] = damped(votes.for_api.sums[ballots])
    advised, numbers = inventory.keyed(question.advice.keys)
    support[advised] += _ADVICE_WEIGHT * question.advice.explains[numbers]
    matching = np.flatnonzero(allowed & (scores + support > 0))
    plain = scores[matching] - _PRIVATE_PENALTY * (inventory.traits[matching] & np.uint8(Trait.PRIVATE) > 0)
    groups, tiebreaks = inventory.groups[matching], inventory.components.tiebreaks[matching]
    libraries = np.log1p(translations(question, inventory.libraries) / question.frequencies[:, None]).sum(0)
    popular = plain + _USAGE_WEIGHT * inventory.breadth[groups] + _VOTE_WEIGHT * support[matching]
    popular += _LIBRARY_WEIGHT * libraries[inventory.library_numbers[groups]]
    leading = best(popular, tiebreaks, _OVERSAMPLING * count)
    varied = leading[_repeats(groups[leading]) < _MAX_NAMESAKES][:count]
    return np.asarray(matching[list(dict.fromkeys([*varied, *best(plain, tiebreaks, count // 2)]))])


def _probabilities(word: QuestionWord, inventory: Inventory) -> tuple[Array, Array]:
    """The components that could give rise to a word, once for each way, and how likely each way is."""
    components = inventory.components
    lengths = components.lengths[word.fields, word.holders] + _FIELD_PADDING[word.fields]
    holders, amounts = [word.holders], [_FIELD_SHARES[word.fields] / lengths]
    of_names = np.flatnonzero(word.sources % 2 == 0)  # keys are odd
    likeliest = of_names[np.argsort(-word.probabilities[of_names], kind="stable")]
    for field, (share, count) in _TRANSLATED.items():
        found, source = components.find(word.sources[likeliest[:count]] | np.uint64(field))
        holders.append(found)
        amounts.append(share * word.probabilities[likeliest][source] / components.lengths[field, found])
    found, source = inventory.keyed(word.sources)
    amounts.append(_API_SHARE * word.probabilities[source])
    return np.concatenate([*holders, found]), np.concatenate(amounts, dtype=np.float32)


def _repeats(groups: Array) -> Array:
    """For each element, how many equal ones come before it."""
    order = np.argsort(groups, kind="stable")
    repeats = np.empty(len(groups), int)
    repeats[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return repeats
