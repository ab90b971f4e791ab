"""The libraries and repositories to which a question may limit itself, and which of them it names."""

import re
from typing import NamedTuple

import numpy as np

from idiomary.ask.components import Field
from idiomary.ask.inventory import Inventory
from idiomary.ask.words import says_something, terms
from idiomary.sast.graph import Array

_MENTION = re.compile(
    r"(?P<preposition>\b(?:in|with|using|via|for)\s+(?:(?:the|an?|our|my)\s+)?)?"
    r"(?<![\w.'\"/-])`?(?P<name>@?\w+(?>[-./]\w+)*+)`?(?:'s)?(?![\w(])"
    r"(?P<kind>\s+(?:library|module|package|project|repo|repository)\b)?",
    re.IGNORECASE,
)
_OWN_SHARE = 2 / 3  # of the definitions that say a word, for the word alone to name their project


class Projects(NamedTuple):
    names: list[str]
    members: Array  # which components they define
    rest: str  # the question without them


def named_in(text: str, inventory: Inventory) -> Projects | None:
    """A project is named as in "with django", or by a word that is mostly said in it: "a django view".

    A well-known library needs the preposition, since it may describe the input, as in "plot a numpy array".
    """
    conventions, found = inventory.conventions, {}

    def removed(match: re.Match[str]) -> str:
        alias = conventions.usual_aliases.get(match["name"], "")
        name = (alias if alias.lower() in inventory.projects.exact else match["name"]).lower()
        if name not in inventory.projects:
            return match[0]
        members = inventory.projects.members(name)
        if name in inventory.projects.exact and match["preposition"]:
            # The standard library's names are everyday words: "in a string", "with random values".
            is_named = bool(match["kind"]) or not (conventions.is_standard(name) and name.isalnum())
        else:
            is_named = not conventions.is_known_library(name) and _is_own_word(name, members, inventory)
        if not is_named:
            return match[0]
        found[name] = members
        return " "

    rest = _MENTION.sub(removed, text)
    if not found or not says_something(rest, conventions):
        return None
    return Projects(list(found), np.logical_or.reduce(list(found.values())), rest)


def _is_own_word(name: str, members: Array, inventory: Inventory) -> bool:
    """`tools` may be a package's name too, but it is mostly said elsewhere."""
    if not members[: inventory.defined].any():
        return False
    wanted = [term | field for term in terms(name, inventory.conventions.stop_words) for field in Field]
    holders, causes = inventory.components.find(np.array(wanted, np.uint64))
    said = np.unique(holders.astype(np.int64) * len(wanted) + causes // len(Field)) // max(len(wanted), 1)
    speakers, counts = np.unique(said, return_counts=True)
    speakers = speakers[counts * len(Field) == len(wanted)]
    return bool(wanted) and bool(members[speakers].sum() >= _OWN_SHARE * len(speakers))
