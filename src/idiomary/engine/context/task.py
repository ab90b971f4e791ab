"""Read a task: its key words, which of them names the thing to be written, and the projects that it names."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np

from idiomary.ask.projects import Projects
from idiomary.ask.question import MAX_WORDS
from idiomary.ask.words import terms, weak_terms, words
from idiomary.engine.context.collection import Collection
from idiomary.engine.context.phrasing import DEFINING, REQUEST
from idiomary.sast.graph import Array

_FILLERS = re.compile(r"\b(?:new|custom|own|simple|takes|every|each|several)\b", re.IGNORECASE)
_TRAILING_CLASS = re.compile(r"\b(?:sub)?class$", re.IGNORECASE)
_SUBJECT_WEIGHT = 2.0
_ACRONYM_LENGTHS = 3, 4
_MIN_ABBREVIATION, _MAX_ABBREVIATION = 4, 7


@dataclass(frozen=True)
class Task:
    forms: list[set[int]]  # each key word's term, and those of its abbreviations: `resid` for "residuals"
    weights: Array  # each word's share of the task's information
    matches: Array  # for each word, how well each definition has it, up to 1
    subject: int | None  # the term that ends the name of the thing to be written, if the task asks for one
    wants_definition: bool  # whether that is surely a new class or function, and no mere instance
    projects: Projects | None

    def said_in(self, found: Set[int]) -> Array:
        """Which of the key words are among these terms."""
        return np.array([not forms.isdisjoint(found) for forms in self.forms], bool)

    def share_in(self, found: Set[int]) -> float:
        return float(self.weights[self.said_in(found)].sum())


def read(text: str, projects: Projects | None, collection: Collection) -> Task:
    text = " ".join(projects.rest.split()) if projects else text
    request, stop_words = REQUEST.match(text), collection.conventions.stop_words
    wants_definition = bool(DEFINING.search(text))
    text = text[request.start("subject") :] if request else text

    def key_words(text: str) -> dict[int, str]:
        text = _FILLERS.sub(" ", text)
        pairs = zip(terms(text, stop_words), words(text, stop_words), strict=True)
        return dict([pair for pair in pairs if pair[0] not in weak_terms()][:MAX_WORDS])

    found = key_words(text)
    subject = list(key_words(_TRAILING_CLASS.sub("", request["subject"]))) if request else []
    matches = np.array([collection.matches(term) for term in found], np.float32)
    matches = matches.reshape(len(found), len(collection))
    rarities = np.log1p(len(collection) / (1 + np.count_nonzero(matches, axis=1)))
    weights = rarities * np.where([term in subject for term in found], _SUBJECT_WEIGHT, 1)
    forms = [{term, *_abbreviations(word, stop_words)} for term, word in found.items()]
    for span, acronym in _acronyms(text, list(found.values())):
        for term in terms(acronym, stop_words):
            if len(named := collection.named(term)):
                matches[span, named] = 1
                for each in forms[span]:
                    each.add(term)
    return Task(
        forms,
        weights / (weights.sum() or 1),
        matches,
        subject[-1] if subject else None,
        wants_definition,
        projects,
    )


def _abbreviations(word: str, stop_words: frozenset[str]) -> list[int]:
    lengths = range(_MIN_ABBREVIATION, min(len(word) - 2, _MAX_ABBREVIATION + 1))
    return [term for length in lengths for term in terms(word[:length], stop_words)]


def _acronyms(text: str, key_words: list[str]) -> Iterator[tuple[slice, str]]:
    """Key words that stand together, and their initials: code says `OLS` for ordinary least squares."""
    spaced = text.lower().replace("-", " ")
    for length in _ACRONYM_LENGTHS:
        for start in range(len(key_words) - length + 1):
            if " ".join(phrase := key_words[start : start + length]) in spaced:
                yield slice(start, start + length), "".join(word[0] for word in phrase)
