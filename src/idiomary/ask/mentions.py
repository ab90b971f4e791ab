"""What a question calls by name: the project that it is about, and APIs."""

import re
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import numpy as np

from idiomary.ask.components import Component, Trait
from idiomary.ask.inventory import Inventory
from idiomary.ask.words import says_something
from idiomary.sast.graph import Array

# A name without such a preposition may be the task's input, as in "plot a numpy array".
_PROJECT = re.compile(
    r"\b(?:in|with|using|via|for)\s+(?:(?:the|an?|our|my)\s+)?`?(\w+(?:[-./]\w+)*)`?(?:'s)?"
    r"(\s+(?:library|module|package|project|repo|repository)\b)?",
    re.IGNORECASE,
)
_STRING = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)""")
_NAME = re.compile(r"(?<![\w.])([^\W\d]\w*(?:\.[^\W\d]\w*)*)(\(?)")
_HUMP = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_ARTICLE = re.compile(r"\ban?\s+`?$", re.IGNORECASE)
_MAX_NAME_WORDS = 6
_MAX_TOKENS = 50  # this bounds the time that a long question takes


class Projects(NamedTuple):
    names: list[str]
    members: Array  # which components they define
    rest: str  # the question without them


def projects(text: str, inventory: Inventory) -> Projects | None:
    """The packages and repositories to which a question limits itself, as by "in django"."""
    names: list[str] = []

    def removed(match: re.Match[str]) -> str:
        name = inventory.conventions.usual_aliases.get(match[1], match[1]).lower()
        # The standard library's names are everyday words: "in a string", "with random values".
        is_everyday = inventory.conventions.is_standard(name) and not match[2]
        if is_everyday or name not in inventory.projects:
            return match[0]
        names.append(name)
        return " "

    rest = _PROJECT.sub(removed, text)
    if not names or not says_something(rest, inventory.conventions):
        return None
    return Projects(names, np.logical_or.reduce([inventory.in_project(name) for name in names]), rest)


def apis(text: str, inventory: Inventory) -> Array:
    """The components whose exact names a question gives, as code or as all that it says."""
    found = _spelled_out(text, inventory)
    text = _STRING.sub(" ", text)
    for match in islice(_NAME.finditer(text), _MAX_TOKENS):
        qualifier, _, name = match[1].rpartition(".")
        is_alone = not says_something(
            text[: match.start()] + " " + text[match.end() :], inventory.conventions
        )
        if not (is_alone or qualifier or match[2] or "_" in name or _HUMP.search(name)):
            continue
        namesakes = {number: inventory.component(number) for number in inventory.named(name).tolist()}
        if is_alone or not _is_data(name, text[: match.start()], namesakes.values(), inventory):
            found += [number for number, each in namesakes.items() if _is_under(each, qualifier, inventory)]
    return np.unique(np.array(found, int))


def _spelled_out(text: str, inventory: Inventory) -> list[int]:
    """The used APIs whose names are the whole question, as `KMeans` is "k-means"."""
    words = re.findall(r"[^\W_]+", text.lower())
    if not 1 < len(words) <= _MAX_NAME_WORDS:
        return []
    spellings = {"_".join(words), "".join(words), "".join(map(str.capitalize, words))}
    numbers = np.concatenate([inventory.named(each) for each in spellings])
    return list(numbers[inventory.breadth[inventory.groups[numbers]] > 0])


def _is_under(component: Component, qualifier: str, inventory: Inventory) -> bool:
    """A public name need not follow the defining module, so the class or else the library has to agree."""
    if not qualifier:
        return True
    head, dot, tail = qualifier.partition(".")
    parts = (inventory.conventions.usual_aliases.get(head, head) + dot + tail).split(".")
    if component.owner and component.owner != parts[-1]:
        return inventory.conventions.is_class_name(parts[-1]) and component.module.split(".")[0] == parts[0]
    return bool(component.owner) or not {parts[0], parts[-1]}.isdisjoint(component.module.split("."))


def _is_data(name: str, before: str, namesakes: Collection[Component], inventory: Inventory) -> bool:
    """Within a sentence, "a QuerySet", `DataFrame` or `file_name` is what the task works on."""
    conventions = inventory.conventions
    if not conventions.is_class_name(name):
        return all(each.traits & Trait.PROPERTY for each in namesakes)
    libraries = (conventions.library_of(each.module) for each in namesakes)
    return bool(_ARTICLE.search(before)) or any(map(conventions.is_known_library, libraries))
