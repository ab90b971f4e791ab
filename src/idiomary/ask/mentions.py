"""The APIs that a question calls by name."""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np

from idiomary.ask.components import Component, Trait
from idiomary.ask.inventory import Inventory
from idiomary.ask.words import says_something
from idiomary.sast.graph import Array
from idiomary.sast.references import last_word

_STRING = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)""")
_NAME = re.compile(r"(?<![\w.])([^\W\d]\w*(?:\.[^\W\d]\w*)*)(\(?)")
_HUMP = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_SEPARATOR = re.compile("[./]")
_ARTICLE = re.compile(r"\ban?\s+`?$", re.IGNORECASE)
_MAX_NAME_WORDS = 6
_MAX_TOKENS = 50  # this bounds the time that a long question takes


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
    capitalised = "".join(map(str.capitalize, words))
    spellings = {"_".join(words), "".join(words), capitalised, words[0] + capitalised[len(words[0]) :]}
    numbers = np.concatenate([inventory.named(each) for each in spellings])
    return list(numbers[inventory.breadth[inventory.groups[numbers]] > 0])


def _is_under(component: Component, qualifier: str, inventory: Inventory) -> bool:
    """A public name need not follow the defining module, so the class or else the library has to agree."""
    if not qualifier:
        return True
    head, dot, tail = qualifier.partition(".")
    conventions, path = inventory.conventions, _SEPARATOR.split(component.module)
    parts = _SEPARATOR.split(conventions.usual_aliases.get(head, head) + dot + tail)
    if conventions.only_methods and conventions.is_class_name(parts[-1]):
        return parts[-1] == component.api.split(".")[-2]
    if component.owner and last_word(component.owner) != parts[-1]:
        return conventions.is_class_name(parts[-1]) and path[0] == parts[0]
    return bool(component.owner) or not {parts[0], parts[-1]}.isdisjoint(path)


def _is_data(name: str, before: str, namesakes: Collection[Component], inventory: Inventory) -> bool:
    """Within a sentence, "a QuerySet", `DataFrame` or `file_name` is what the task works on."""
    conventions = inventory.conventions
    if not conventions.is_class_name(name):
        return all(each.traits & Trait.PROPERTY for each in namesakes)
    if conventions.is_private(name.lower()):  # as in Go, the capital says only that it is exported
        return bool(_ARTICLE.search(before))
    libraries = (conventions.library_of(each.module) for each in namesakes)
    return bool(_ARTICLE.search(before)) or any(map(conventions.is_known_library, libraries))
