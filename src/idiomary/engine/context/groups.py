"""Definitions that may be the model for a task, what they have in common, and which of them serves best."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from idiomary.engine.context.neighbours import Neighbour
from idiomary.engine.context.task import Task

# A definition's merit as a model is the sum of these parts, each of which is scaled from 0 to 1.
# Its search score has a weight of 1, or less in a group whose members all do the right kind of thing.
_SIBLING_SCORE_WEIGHT, _CALLER_SCORE_WEIGHT = 0.5, 0.2
_COVERAGE_WEIGHT = 1.2  # for the share of the task's words that it has
_QUALITY_WEIGHT = 0.3  # for its file's quality
_MEMBERS_WEIGHT, _WORDS_WEIGHT = 0.8, 0.6  # for defining and using what the others in its group do
# Its length, counted in uses of APIs, takes merit away at both ends.
_LENGTH_COST, _LONG = 0.25, 30  # a skeleton leaves out much of a long one
_STUB_COST, _STUB = 0.4, 3  # and a short one shows nothing


class Shares(Counter[str]):
    """For each name, the share of a group that has it. Nearer members count for more."""

    @classmethod
    def of(cls, scores: dict[Neighbour, float], names: Callable[[Neighbour], Iterable[str]]) -> "Shares":
        shares, total = cls(), sum(score**2 for score in scores.values())
        for neighbour, score in scores.items():
            shares.update(dict.fromkeys(names(neighbour), score**2 / total))
        return shares

    @cached_property
    def _whole(self) -> float:
        return math.fsum(share**2 for share in self.values()) or 1

    def held_by(self, names: set[str]) -> float:
        """Of what the group usually has, how much is among these names."""
        return math.fsum(self[name] ** 2 for name in names) / self._whole


@dataclass(frozen=True, eq=False)
class Group:
    task: Task
    scores: dict[Neighbour, float]  # the nearest first
    family: str = ""  # the base class or the decorator that they share, if any
    family_size: int = 0
    called: str = ""  # or the API that they use

    @cached_property
    def usual_members(self) -> Shares:
        """The share of the family that defines each name."""
        return (
            Shares.of(self.scores, lambda neighbour: neighbour.members.values()) if self.family else Shares()
        )

    @cached_property
    def usual_words(self) -> Shares:
        """The share of the group that uses each name."""
        return Shares.of(self.scores, lambda neighbour: neighbour.words)

    def models(self, after: Neighbour | None = None) -> list[Neighbour]:
        """The best first. To follow another model, the best has what that one lacks."""
        merits = {
            each: merit + self._gain(each, after)
            for each, merit in self._merits.items()
            if not (after and each.name == after.name)
        }
        return sorted(merits, key=lambda each: (-round(merits[each], 6), each.name))

    def coverage(self, neighbour: Neighbour) -> float:
        """The share of the task that is said in a definition or its path."""
        is_said = self.task.said_in(neighbour.terms) | (self.task.matches[:, neighbour.number] > 0)
        return float(self.task.weights[is_said].sum())

    @cached_property
    def _merits(self) -> dict[Neighbour, float]:
        return {neighbour: self._merit(neighbour) for neighbour in self.scores}

    def _merit(self, neighbour: Neighbour) -> float:
        length, file = len(neighbour.mentions), neighbour.file
        weight = _CALLER_SCORE_WEIGHT if self.called else _SIBLING_SCORE_WEIGHT if self.family else 1
        merit = self.scores[neighbour] / max(self.scores.values()) * weight
        merit += _COVERAGE_WEIGHT * self.coverage(neighbour)
        merit += _QUALITY_WEIGHT * float(file.segment.files["quality"][file.file])
        merit -= _LENGTH_COST * math.log1p(length / _LONG) + _STUB_COST / (1 + length / _STUB)
        if self.family or self.called:
            merit += self._typicality(set(neighbour.members.values()), neighbour.words)
        return merit

    def _gain(self, neighbour: Neighbour, after: Neighbour | None) -> float:
        if not after:
            return 0
        members = set(neighbour.members.values()) - set(after.members.values())
        return self._typicality(members, neighbour.words - after.words)

    def _typicality(self, members: set[str], words: set[str]) -> float:
        defined, used = self.usual_members.held_by(members), self.usual_words.held_by(words)
        return _MEMBERS_WEIGHT * defined + _WORDS_WEIGHT * used
