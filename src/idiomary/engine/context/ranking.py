"""Find the existing code that is the best model for a task.

A *family* is the definitions that share a base, an interface or a decorator. A task in a framework asks for
one more of some family, so the nearest definitions vote for those that they belong to or are the base of.
A task that some API already does is served by that API's callers, and any other by the nearest definitions.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from idiomary.ask.projects import Projects
from idiomary.ask.scores import best
from idiomary.ask.words import terms
from idiomary.engine.context.collection import Collection
from idiomary.engine.context.groups import Group
from idiomary.engine.context.neighbours import Neighbours
from idiomary.engine.context.task import Task
from idiomary.engine.names.readings import Names
from idiomary.sast import slots
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.references import BUILTINS, last_word, owner_of
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

_NEAREST, _SIBLINGS, _FAMILIES = 24, 32, 8  # how many are read; together they bound a query's time
_PRIVATE_SHARE, _OUTSIDER_SHARE = 0.85, 0.85  # of the score of a private name, and of a project's dependant
_DEPRECATED_SHARE = 0.5
_CALLER_WEIGHT = 0.3  # for a definition that uses all of the APIs that `ask` gives
_POPULAR = 10  # the callers that make a definition something to call, not something to copy

# A family's strength starts from the mean score of this many top members. A missing one scores 0.
_TOP_MEMBERS = 4
_MEAN_WEIGHT, _NAME_WEIGHT, _PRIVATE_COST = 0.6, 0.5, 0.2
_SUBJECT_BONUS, _GENERAL_BONUS = 0.3, 0.4
_BASE_WORDS = "base mixin abstract"  # in a name, these say nothing of what the class is for
_BASE_BONUS = 0.15  # subclasses have more in common than definitions with one decorator do
_SIZE_WEIGHT, _LARGE = 0.1, 30
_STRONG, _RIVAL = 1.1, 0.5  # the least strength, and the share of the best one's that earns a skeleton too

# The share of the task's words that the best definition must have, by where it was found.
_IN_NAMED_PROJECT, _IN_OWN_TOPIC, _IN_NAMED_FAMILY, _ELSEWHERE = 0.2, 0.2, 0.4, 0.4
_SAMPLED, _SAME_PROJECT = 10, 8  # if 8 of the 10 nearest lie in one project, the task is its own topic
_BESIDE_LIBRARY = 0.5  # the score with which existing code is preferred to a library's API


class Family(NamedTuple):
    strength: float
    api: str  # the base class or the decorator
    members: Array


class Ranking:
    def __init__(self, corpus: Corpus, task: Task, asked: Sequence[str]) -> None:
        """`asked` are the APIs that `ask` gives."""
        self._corpus, self._task, self.asked = corpus, task, asked
        collection = self._collection = corpus.derived(Collection)
        self._conventions = corpus.language.conventions
        self._names, self._neighbours = Names(corpus), Neighbours(corpus, collection)
        self._scores = (task.weights[:, None] * task.matches).sum(axis=0)  # BLAS would round by position
        for api in filter(self._is_distinctive, asked):
            self._scores[self._users(api)] *= 1 + _CALLER_WEIGHT / len(asked)
        self._scores[collection.is_private] *= _PRIVATE_SHARE
        self._scores[collection.is_deprecated] *= _DEPRECATED_SHARE
        self._is_eligible = np.ones(len(collection), bool)
        if task.projects:
            self._is_eligible = collection.using(task.projects)
            self._scores *= np.where(collection.inside(task.projects), 1, _OUTSIDER_SHARE * self._is_eligible)
        self.nearest = self._group(np.flatnonzero(self._scores), _NEAREST)

    def groups(self) -> list[Group]:
        """Where each model comes from. Nothing if a library's API is the better answer."""
        if not self.nearest.scores:
            return []
        strong = [family for family in self._families() if family.strength >= _STRONG]
        if strong and self._task.subject is not None:
            first = self._group(strong[0].members, _SIBLINGS, strong[0].api)
            groups = [first, self._rival(first, strong) or first]
        elif callers := self._callers():
            groups = [callers, callers]
        else:
            groups = [self.nearest, self.nearest]
        return groups if self._is_convincing(groups[0]) else []

    def may_be_plain(self, group: Group) -> bool:
        """Whether `ask` led with a library's API, and only its words tie the task to a project."""
        is_tied = group.family or group.called or self._task.projects
        return not is_tied and not any(map(self._is_project, self.asked[:1]))

    def _group(self, numbers: Array, count: int, family: str = "", called: str = "") -> Group:
        eligible = numbers[self._is_eligible[numbers]]
        scores = self._scores[eligible].round(6)
        chosen = best(scores, self._collection.tiebreaks[eligible], count)
        # A sibling that has no word of the task in its name or documentation may have them in its code.
        scores = np.maximum(scores[chosen], scores.max(initial=0) / 4 + 1e-3)
        nearest = dict(zip(self._neighbours.read(eligible[chosen]), scores.tolist(), strict=True))
        return Group(self._task, nearest, family, len(numbers) if family else 0, called)

    def _is_distinctive(self, api: str) -> bool:
        """Any code calls the methods of well-known classes, and finding all such calls is slow."""
        is_member = self._corpus.resolver.is_class(owner_of(api))
        return not (is_member and self._conventions.is_known_library(self._conventions.library_of(api)))

    def _users(self, api: str) -> Array:
        return self._collection.holding(self._names.in_full(api).sites)

    def _callers(self) -> Group | None:
        """Those of the nearest definition, if that is widely used."""
        nearest = next(iter(self.nearest.scores))
        users = self._users(nearest.name)
        users = users[self._is_eligible[users] & (users != nearest.number)]
        return self._group(users, _SIBLINGS, called=nearest.name) if len(users) >= _POPULAR else None

    def _rival(self, first: Group, families: list[Family]) -> Group | None:
        """Another way to do the task: as a class where the first is as a function, or the reverse."""
        model = first.models()[0]
        for family in families[1:3]:
            if family.strength >= _RIVAL * families[0].strength and family.api not in model.made_with:
                group = self._group(family.members, _SIBLINGS // 2, family.api)
                if group.models()[0].is_class != model.is_class:
                    return group
        return None

    def _families(self) -> list[Family]:
        """The strongest first."""
        votes: Counter[str] = Counter()
        for neighbour, score in self.nearest.scores.items():
            votes.update(dict.fromkeys(neighbour.made_with, score))
        voted = sorted(votes, key=lambda api: (-votes[api], api))[:_FAMILIES]
        bases = [
            each.name
            for each in list(self.nearest.scores)[:_FAMILIES]
            if self._collection.is_used[each.number]
        ]
        found = []
        for api in dict.fromkeys([*voted, *bases, *filter(self._is_distinctive, self.asked)]):
            if (
                not api.startswith(BUILTINS)
                and np.count_nonzero(self._scores[members := self._members(api)]) > 1
            ):
                found.append(Family(round(self._strength(api, members), 6), api, members))
        return sorted(found, key=lambda family: (-family.strength, family.api))

    def _members(self, api: str) -> Array:
        """Without decorators, a function's role may show only in the type that ends its signature."""
        sites, collection = self._names.in_full(api).sites, self._collection
        made_with = collection.holding(list(map(_as_base, self._corpus.segments, sites)))
        members = np.union1d(made_with, collection.implementing(api))
        if len(members) or self._conventions.decorator_mark:
            return members
        typed = collection.holding(list(map(_ending_signature, self._corpus.segments, sites)))
        return np.asarray(typed[~collection.is_class[typed]])

    def _strength(self, api: str, members: Array) -> float:
        """A decorator that is on everything has near members too, but its name and most members are far."""
        scores = np.sort(self._scores[members[self._is_eligible[members]]])[::-1]
        nearness = scores[:_TOP_MEMBERS].sum() / _TOP_MEMBERS + _MEAN_WEIGHT * scores.mean()
        strength = (
            nearness / max(self.nearest.scores.values())
            + _NAME_WEIGHT * self._task.share_in(set(terms(api, self._conventions.stop_words)))
            + self._subject_bonus(api)
            + _SIZE_WEIGHT * np.log(min(len(scores), _LARGE))
        )
        if self._corpus.resolver.is_class(api):
            strength += _BASE_BONUS
        if self._conventions.is_private(last_word(api)):
            strength -= _PRIVATE_COST
        return float(strength)

    def _subject_bonus(self, api: str) -> float:
        """For a name that ends as the subject does. `Operation` is more general than `IndexOperation`."""
        name = terms(last_word(api), self._conventions.stop_words)
        name = [term for term in name if term not in terms(_BASE_WORDS)]
        if name[-1:] != [self._task.subject]:
            return 0
        return _SUBJECT_BONUS if name[:-1] else _GENERAL_BONUS

    def _is_convincing(self, group: Group) -> bool:
        model, conventions = group.models()[0], self._conventions
        coverage = group.coverage(model)
        if (projects := self._task.projects) and self._is_own(projects):
            return coverage > _IN_NAMED_PROJECT
        is_subject = group.family and self._subject_bonus(group.family)
        if is_subject and (self._task.wants_definition or self._is_project(group.family)):
            return coverage > _IN_NAMED_FAMILY
        nearest, score = next(iter(self.nearest.scores.items()))
        # What any program does is done all over the corpus, and a project's own topic only there.
        libraries = [conventions.library_of(each.name) for each in self.nearest.scores][:_SAMPLED]
        if libraries.count(conventions.library_of(model.name)) >= _SAME_PROJECT and self._is_project(
            model.name
        ):
            return coverage > _IN_OWN_TOPIC
        in_library = [not self._is_project(api) for api in self.asked[:2]]
        if in_library and in_library[0] and (all(in_library) or score < _BESIDE_LIBRARY):
            return False
        return coverage > _ELSEWHERE and self._is_project(model.name) and self._is_project(nearest.name)

    def _is_own(self, projects: Projects) -> bool:
        is_known = any(map(self._conventions.is_known_library, projects.names))
        return not is_known and bool(self._collection.inside(projects).any())

    def _is_project(self, api: str) -> bool:
        """Nobody wants to adapt the inside of `pandas.read_csv`, even where that is indexed."""
        library = self._conventions.library_of(api)
        return library in self._collection.libraries and not self._conventions.is_known_library(library)


def _as_base(segment: Segment, rows: Array) -> Array:
    rows = _in_header(segment, rows, slots.BASE)
    return np.asarray(rows[segment.kinds_at(rows) != UseKind.REFERENCE])


def _ending_signature(segment: Segment, rows: Array) -> Array:
    rows = _in_header(segment, rows, slots.SIGNATURE)
    following = np.minimum(segment.sites["node"][rows] + 1, segment.first_nodes[-1] - 1)
    return np.asarray(rows[segment.field_at("slot", following) != slots.SIGNATURE])


def _in_header(segment: Segment, rows: Array, slot: int) -> Array:
    """Of some sites, those that top-level definitions have in this slot."""
    rows = rows[segment.units["outermost"][segment.sites["unit"][rows]] == 0]
    return np.asarray(rows[segment.field_at("slot", segment.sites["node"][rows]) == slot])
