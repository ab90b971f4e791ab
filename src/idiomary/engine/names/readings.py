"""Decide which API a typed name means, and find its calls.

A full name means only itself. A shorter one is read through the corpus's own imports and variable names, and
the most widely used reading wins.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np

from idiomary.engine.answers import ApiCount, Interpretation
from idiomary.idioms.uses import Api
from idiomary.sast.references import BUILTINS, last_word, root
from idiomary.store.corpus import Corpus

_MAX_LISTED = 5
_MAX_COMPARED = 12
_NEAR_ENOUGH = 0.65
# A bare name means a function, unless methods of that name are called this many times as often.
_METHOD_MAJORITY = 3
# A module's name means a variable if that has so many such calls for each import of the module, or in all.
_VARIABLE_MAJORITY, SURELY_VARIABLE = 2, 20
# What a call counts for its class's parent: a base class wins only if many subclasses share the calls.
_ANCESTOR_SHARE = 0.75


class Names:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._resolver = corpus.resolver
        self._conventions = corpus.language.conventions
        self._usual = self._conventions.usual_aliases

    def interpret(self, query: str) -> tuple[Api | None, Interpretation]:
        readings = self.readings(query)
        if not readings:
            return None, Interpretation(query, suggestions=_counts(self._suggestions(query)))
        chosen, *others = readings
        return chosen, Interpretation(query, chosen.name, chosen.count, _counts(others))

    def readings(self, query: str) -> list[Api]:
        """The called APIs that a name may mean, the likeliest first."""
        if query.startswith("."):
            return _found([self._methods(last_word(query))])
        return self._qualified(query) if "." in query else self._bare(query)

    def _qualified(self, query: str) -> list[Api]:
        if exact := _found([self._exact(query)]):
            return exact
        head, word = root(query), last_word(query)
        meanings = self._corpus.aliases(head, "=")
        if head not in self._usual and (
            self._conventions.is_known_library(head)
            or head in meanings
            or head in self._corpus.modules.packages
        ):
            return self._in_package(query, meanings)
        ranked = sorted(meanings, key=lambda name: (-meanings[name], name))[:_MAX_COMPARED]
        imported = _found(self._exact(name + query[len(head) :]) for name in ranked)
        if head in self._usual and not self._resolver.is_class(self._usual[head]):
            return imported or _found([self._exact(self._usual[head] + query[len(head) :])])
        owner = last_word(query.removesuffix("." + word))
        variable = self._on_variable(owner, word) if head in (owner, self._conventions.instance) else []
        if imported and head not in self._usual:
            # In a large corpus, nearly every common variable's name is also imported somewhere.
            rival = [api for api in variable[:1] if api.name != query]
            return _found([*self._by_use(imported[:1] + rival), *imported[1:], *variable])
        is_class_name, builtins = self._conventions.is_class_name, self._conventions.builtins
        if is_class_name(owner) or (owner == head and (head in builtins or is_class_name(word))):
            return self._ending_in(query) or self._on_variable(owner, word)
        return variable or (self._ending_in(query) if head == owner else [])

    def _in_package(self, query: str, meanings: Counter[str]) -> list[Api]:
        """Only the package's own names may stand in for it, as the class does in `datetime.now`."""
        if query + "()" in self._conventions.library_types() or self._resolver.defines(query):
            return []
        head, _, rest = query.partition(".")
        own = [name for name in (*meanings, f"{head}.{head}") if root(name) == head]
        if found := self._by_use(self._exact(f"{name}.{rest}") for name in own):
            return found
        # Some module is named `ax` or `model`, but far more variables are.
        terms = self._corpus.word(rest)
        calls = sum(count for name, count in zip(terms.receivers, terms.counts, strict=True) if name == head)
        is_variable = calls > min(_VARIABLE_MAJORITY * meanings[head], SURELY_VARIABLE)
        return self._on_variable(head, rest) if is_variable else []

    def _bare(self, word: str) -> list[Api]:
        terms = self._corpus.word(word)
        uses: Counter[str] = Counter()
        for reference, count in zip(terms.references, terms.counts, strict=True):
            if not self._is_method(reference):
                uses[self._resolver.apis(reference)[0]] += count
        renamed = [name for name in self._corpus.aliases(word, "=") if last_word(name) != word]
        functions = self._by_use(map(self._calls_of, _most(uses)))
        functions.sort(key=lambda api: api.name != word)  # the builtin, if there is one
        methods = _found([self._methods(word)])
        if not functions:
            return methods or self._by_use(map(self._exact, renamed))
        if methods and functions[0].name != word and methods[0].count > _METHOD_MAJORITY * functions[0].count:
            return methods + functions
        return functions[:1] + methods + functions[1:]

    def _exact(self, name: str) -> Api:
        targets = self._resolver.apis(name)
        return self._calls_of(targets[0] if targets else name, "" if "()" in name else name)

    def _calls_of(self, target: str, name: str = "") -> Api:
        """Every call that resolves to `target`, under whatever name it was made."""
        is_method = self._resolver.is_class(target.rpartition(".")[0])
        words = {last_word(target), last_word(name or target)}
        if not is_method:
            words.update(self._corpus.aliases(last_word(target), "as"))
        parts, spellings, apis = [], Counter[str](), self._resolver.apis
        for word in map(self._corpus.word, words):
            terms = [
                number
                for number, reference in enumerate(word.references)
                if (is_method or "()" not in reference) and target in (apis(reference) or [reference])
            ]
            parts.append(word.select(terms))
            for number in [] if is_method else terms:
                spellings[word.references[number]] += word.counts[number]
        name = name or next(iter(_most(spellings)), "") or self._resolver.public(target)
        return Api(name.removeprefix(BUILTINS), self._corpus.union(parts))

    def _methods(self, word: str) -> Api:
        terms = self._corpus.word(word)
        methods = [number for number, reference in enumerate(terms.references) if self._is_method(reference)]
        return Api("." + word, terms.select(methods))

    def _is_method(self, reference: str) -> bool:
        if not reference or "()" in reference:
            return True
        apis = self._resolver.apis(reference)
        return not apis or self._resolver.is_class(apis[0].rpartition(".")[0])

    def _on_variable(self, variable: str, word: str) -> list[Api]:
        """`df.groupby`: the class that `df` mostly is, with the calls on a `df` of unknown class."""
        terms = self._corpus.word(word)
        classes: Counter[str] = Counter()
        unknown = []
        for number, receiver in enumerate(terms.receivers):
            if receiver == variable:
                if apis := self._resolver.apis(terms.references[number]):
                    for height, api in enumerate(apis):
                        classes[api] += round(100 * _ANCESTOR_SHARE**height) * terms.counts[number]
                else:
                    unknown.append(number)
        readings = [self._calls_of(target) for target in _most(classes)[:_MAX_LISTED]]
        if variable in self._usual:
            usual = self._exact(f"{self._usual[variable]}.{word}")
            readings = [usual, *(api for api in readings if api.name != usual.name)]
        first = readings[0] if readings else Api(f"{variable}.{word}", terms.select([]))
        chosen = Api(first.name, self._corpus.union([first.sites, terms.select(unknown)]))
        methods = self._methods(word)
        return _found([chosen, *readings[1:]]) + [methods] * (0 < chosen.count < methods.count)

    def _ending_in(self, query: str) -> list[Api]:
        terms = self._corpus.word(last_word(query))
        uses: Counter[str] = Counter()
        for reference, count in zip(terms.references, terms.counts, strict=True):
            for number, api in enumerate(self._resolver.apis(reference)):
                if api.endswith("." + query) or (not number and reference.endswith("." + query)):
                    uses[api] += count
        return self._by_use(map(self._calls_of, _most(uses)))

    def _by_use(self, apis: Iterable[Api]) -> list[Api]:
        """Use in many repositories counts for more than much use in one."""

        def breadth(api: Api) -> float:
            return float(np.sqrt(np.sort(np.bincount(self._corpus.repositories_of(api.sites)))).cumsum()[-1])

        return sorted(_found(apis), key=lambda api: (-breadth(api), api.name))

    def _suggestions(self, query: str) -> list[Api]:
        """The same owner with a near last name, then that last name or a near one anywhere."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        owner, dot, word = query.rpartition(".")
        words, folded = self._corpus.derived(_vocabulary)
        scored = process.extract(
            word.lower(), folded, scorer=OSA.normalized_similarity, score_cutoff=_NEAR_ENOUGH, limit=None
        )
        ranked = sorted((-score, words[number]) for _, score, number in scored)
        near = list(islice((other for _, other in ranked if self._corpus.word(other).counts), _MAX_COMPARED))
        siblings = [api for other in near if dot for api in self.readings(f"{owner}.{other}")[:1]]
        siblings.sort(key=lambda api: last_word(api.name).lower() != word.lower())
        elsewhere = [
            api for other in near[:_MAX_LISTED] for api in self._bare(other)[: 1 + 2 * (other == word)]
        ]
        return _found(siblings + elsewhere)


def _vocabulary(corpus: Corpus) -> tuple[list[str], list[str]]:
    words = list(corpus.words())
    return words, [word.lower() for word in words]


def _most(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:_MAX_COMPARED]


def _found(apis: Iterable[Api]) -> list[Api]:
    """Those that are called, each once."""
    return list({api.name: api for api in apis if api.count}.values())


def _counts(apis: list[Api]) -> list[ApiCount]:
    return [ApiCount(api.name, api.count) for api in apis[:_MAX_LISTED]]
