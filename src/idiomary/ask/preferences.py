"""Two rules of order that hold whatever the reranker's weights are."""

import numpy as np

from idiomary.ask.components import Component, Trait
from idiomary.ask.features import CandidateFeatures
from idiomary.ask.inventory import Inventory
from idiomary.ask.scores import best
from idiomary.sast.graph import Array
from idiomary.sast.references import BUILTINS

_NAMED_LEAD = 20.0  # more than `Naming` takes off the tenth of some namesakes
_RIVALS = 10  # a builtin yields only to the first few, or some obscure function would always displace it
_MARGIN = 0.01


def named_first(scores: Array, is_named: Array) -> Array:
    """APIs whose exact names were given come before all others."""
    return np.asarray(scores + is_named * (np.ptp(scores) + _NAMED_LEAD))


def own_before_builtins(scores: Array, relevance: Array, candidates: CandidateFeatures) -> Array:
    """A builtin follows the best of the projects' own used APIs that accounts for more of the question.

    Builtins are used everywhere and named with everyday words, so one shared word would often put them first.
    """
    adjusted, inventory, numbers = scores.copy(), candidates.inventory, candidates.numbers
    is_builtin = np.array([each.api.startswith(BUILTINS) for each in candidates.components])
    for rival in best(scores, inventory.components.tiebreaks[numbers], _RIVALS):
        is_used = inventory.breadth[inventory.groups[numbers[rival]]] > 0
        if is_used and _is_own(candidates.components[rival], inventory):
            outdone = is_builtin & (relevance < relevance[rival])
            adjusted[outdone] = np.minimum(scores[outdone], scores[rival] - _MARGIN)
            is_builtin &= ~outdone
    return adjusted


def _is_own(component: Component, inventory: Inventory) -> bool:
    conventions = inventory.conventions
    is_known = conventions.is_known_library(conventions.library_of(component.module))
    return not is_known and not component.traits & (Trait.UNDEFINED | Trait.PRIVATE)
