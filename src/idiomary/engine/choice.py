"""Choose the language of a query that names none.

Each language is a corpus of its own, so their names never merge. A query is answered in the language that it
fits best, and the answer names the others that it fits.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from idiomary.engine import requests
from idiomary.engine.names.definitions import defined_names
from idiomary.engine.names.parsing import EXACTLY, parse
from idiomary.engine.names.readings import Names
from idiomary.errors import InvalidRequest
from idiomary.idioms.threads import threaded
from idiomary.sast.references import BUILTINS, root
from idiomary.store.corpus import Corpus

# How much more a use counts if the query spells its API in full, as `path.join` does Node's and not Python's.
_FULL_NAME_WEIGHT = 10
# A language that has an answer fits by 1 or more. These decide whose message or suggestions are given.
_HIDDEN, _OWN_LIBRARY, _HAS_MODULE, _WELL_FORMED = 0.4, 0.3, 0.2, 0.1


def choose(request: requests.Request[Any], corpora: Sequence[Corpus]) -> tuple[Corpus, list[Corpus]]:
    """The corpus to answer from, and the others that have an answer, the likeliest first."""
    if len(corpora) == 1:
        return corpora[0], []
    fit = _measure(request)
    is_question = isinstance(request, requests.Ask | requests.Context)  # which is ranked mostly in NumPy
    fits = dict(zip(corpora, threaded(fit, corpora, worthwhile=is_question), strict=True))
    best, *others = sorted(corpora, key=lambda corpus: (-fits[corpus], -corpus.call_count))
    return best, [corpus for corpus in others if fits[corpus] >= 1]


def _measure(request: requests.Request[Any]) -> Callable[[Corpus], float]:
    match request:
        case requests.AboutApis(apis=query):
            return partial(_fit_of_names, query)
        case requests.Show(api=name):
            return partial(_fit_of_definition, name)
        case requests.Like(code=code):
            from idiomary.engine.queries.snippets import fit_of_snippet

            return partial(fit_of_snippet, code)
        case requests.Ask(question=text) | requests.Context(task=text):
            from idiomary.engine.ask import fit_of_question

            return partial(fit_of_question, text, libraries=getattr(request, "libraries", ()))
    return lambda corpus: corpus.call_count


def _fit_of_names(query: str | Sequence[str], corpus: Corpus) -> float:
    """That of the name which fits least, since all must be used together."""
    try:
        typed = parse(query, corpus.language.conventions)
    except InvalidRequest:
        return 0
    names = Names(corpus)

    def fit(name: str) -> float:
        if not (meanings := names.reader.read(name)):
            if corpus.language.conventions.is_standard(name):
                return _OWN_LIBRARY
            return _HAS_MODULE if corpus.aliases(root(name), "=") else _WELL_FORMED
        uses = sum(map(len, corpus.keep(names.reader.meanings.sites(meanings[0]))))
        is_in_full = meanings[0].key in (EXACTLY + name, EXACTLY + BUILTINS + name)
        return uses * (_FULL_NAME_WEIGHT if is_in_full else 1) or _HIDDEN

    return min(fit(each.name) for each in typed)


def _fit_of_definition(query: str, corpus: Corpus) -> float:
    """What nothing uses may still be defined."""
    fit = _fit_of_names(query, corpus)
    if not 0 < fit < 1:
        return fit
    name = parse(query, corpus.language.conventions)[0].name
    is_defined = corpus.resolver.defines(name) or corpus.modules.outline(name) or defined_names(corpus, name)
    return 1 if is_defined else fit
