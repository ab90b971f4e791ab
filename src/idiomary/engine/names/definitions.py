"""Find what is defined under a short name. Other readings start from uses, and so miss what has none."""

import numpy as np

from idiomary import deadlines
from idiomary.ask.components import key, word_keys
from idiomary.ask.indexing import stored_component
from idiomary.sast.references import last_word
from idiomary.store.corpus import Corpus

_MAX_NAMES = 10


def defined_names(corpus: Corpus, name: str) -> list[str]:
    """The functions and classes whose full names end so."""
    found, word = set(), word_keys(np.array([key("", last_word(name))], np.uint64))
    for segment, owner in corpus.held:
        deadlines.check()
        components = segment.glossary.components
        for number in np.flatnonzero(word_keys(components.records["key"]) == word).tolist():
            if owner[file := components.records["file"][number]] >= 0:
                module = segment.text("module", file)
                found.add(stored_component(module, components.contents[number].as_py(), 0).api)
    return sorted(api for api in found if api.endswith("." + name.removeprefix(".")))[:_MAX_NAMES]
