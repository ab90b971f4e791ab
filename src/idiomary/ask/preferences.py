"""Two rules of order that hold whatever the reranker's weights are."""

import numpy as np

from idiomary.ask.components import Trait
from idiomary.ask.features import CandidateFeatures
from idiomary.ask.scores import best
from idiomary.sast.graph import Array
from idiomary.sast.references import BUILTINS

_NAMED_LEAD = 20.0  # more than `Naming` takes off the tenth of some namesakes
_RIVALS = 10  # a builtin yields only to the first few, or some obscure function would always displace it
_CLOSE = 0.55  # the similarity of a precedent
_PARTIAL = 0.75  # a share of the question
_MARGIN = 0.01


def named_first(scores: Array, is_named: Array) -> Array:
    """APIs whose exact names were given come before all others."""
    return np.asarray(scores + is_named * (np.ptp(scores) + _NAMED_LEAD))


def own_before_libraries(scores: Array, relevance: Array, candidates: CandidateFeatures) -> Array:
    """A well-known API follows a project's own used API that accounts for more of the question.

    Such APIs are used everywhere and named with everyday words, so one shared word could put them first.
    A builtin always yields. Another yields only to an API whose name and summary say the whole question, and
    not if a precedent is close to the question.
    """
    adjusted, inventory, numbers = scores.copy(), candidates.inventory, candidates.numbers
    is_builtin = np.array([each.api.startswith(BUILTINS) for each in candidates.components])
    is_unsure = (candidates.advice.nearest < _CLOSE) & (relevance < _PARTIAL)
    is_pending, says_all = candidates.is_known.copy(), candidates.says_all()
    for rival in best(scores, inventory.components.tiebreaks[numbers], _RIVALS):
        is_used = inventory.breadth[inventory.groups[numbers[rival]]] > 0
        is_offered = not candidates.components[rival].traits & (Trait.UNDEFINED | Trait.PRIVATE)
        if is_used and is_offered and not candidates.is_known[rival]:
            outdone = is_pending & (relevance < relevance[rival]) & (is_builtin | is_unsure & says_all[rival])
            adjusted[outdone] = np.minimum(scores, scores[rival] - _MARGIN * (1 + scores.max() - scores))[
                outdone
            ]
            is_pending &= ~outdone
    return adjusted
