"""Sort a word's terms by the APIs that they are uses of. Each grouping is made when it is first needed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate

from idiomary import deadlines
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import UseKind
from idiomary.sast.references import BUILTINS, last_word
from idiomary.sast.resolution import Resolver
from idiomary.store.corpus import Corpus
from idiomary.store.modules import Modules
from idiomary.store.words import WordUses


class Known:
    """What the index and the table of libraries say about a full name."""

    def __init__(self, corpus: Corpus) -> None:
        self.resolver: Resolver = corpus.resolver
        self._modules: Modules = corpus.modules
        self._conventions = corpus.language.conventions

    def exists(self, name: str) -> bool:
        """Whether it surely does. Much that is used is neither indexed nor listed."""
        library = self._conventions.library_types()
        return name + "()" in library or name in library or self.resolver.defines(name)

    def is_member(self, name: str) -> bool:
        return self.resolver.is_class(owner_of(name))

    def is_module(self, name: str) -> bool:
        if self._modules.outline(name) or name + "." == BUILTINS:
            return True
        return name in _listed_owners(self._conventions) and not self.resolver.is_class(name)

    def is_on_variable(self, name: str) -> bool:
        """Whether it is a member of an indexed variable of unknown class, like `db.connection.cursor`."""
        owner = owner_of(name)
        if self.is_member(name) or self.is_module(owner):
            return False
        return any(self.resolver.defines(path) and not self.is_module(path) for path in paths_to(owner))

    def public_methods(self, class_name: str) -> list[str]:
        """The last names of those that an indexed class itself defines."""
        definition = self.resolver.value(class_name)
        outline = self._modules.outline(owner_of(definition))
        words = (
            (last_word(name) for name in outline.functions if owner_of(name) == definition) if outline else ()
        )
        # An outline also has entries such as `<fixture:db>`, which no one can name.
        return [word for word in words if word.isidentifier() and not self._conventions.is_private(word)]

    def is_indexed(self, name: str) -> bool:
        return self._conventions.library_of(name) in self._modules.packages


class Terms:
    """Terms are given by their numbers in `uses`."""

    def __init__(self, read: Callable[[str], WordUses], known: Known, word: str) -> None:
        self.uses, self._known = read(word), known
        # No `cached_property`, whose lock would make all other words wait for this, the slow grouping.
        self._indirect: dict[str, list[int]] | None = None

    def apis(self, term: int) -> tuple[str, ...]:
        return self.uses.apis(term, self._known.resolver)

    def count(self, terms: Iterable[int]) -> int:
        return sum(self.uses.counts[term] for term in terms)

    def of(self, target: str) -> list[int]:
        """The uses of one API. A call's result can only lead to a member, so others need far less work."""
        if not self._known.is_member(target):
            return self.direct.get(target, [])
        if self._indirect is None:
            self._indirect = self._by_api(
                term for term, path in enumerate(self.uses.references) if "()" in path
            )
        return self.direct.get(target, []) + self._indirect.get(target, [])

    @cached_property
    def direct(self) -> dict[str, list[int]]:
        """By API, the terms that reach it through names alone."""
        return self._by_api(term for term, path in enumerate(self.uses.references) if _is_direct(path))

    @cached_property
    def functions(self) -> dict[str, list[int]]:
        """The part of `direct` that belongs to no class or object: functions, classes and constants."""
        known = self._known
        return {
            api: terms
            for api, terms in self.direct.items()
            if self.apis(terms[0]) and not known.is_member(api) and not known.is_on_variable(api)
        }

    @cached_property
    def members(self) -> list[int]:
        """The uses on an object or a class, known or not."""
        on_modules = {
            term
            for api, terms in self.functions.items()
            if "." not in owner_of(api) or self._known.is_module(owner_of(api))
            for term in terms
        }
        return [term for term in self.real if term not in on_modules]

    @cached_property
    def real(self) -> list[int]:
        """Each definition in a subclass is stored as an override. It is one if an ancestor surely has it."""
        return [
            term
            for term, kind in enumerate(self.uses.kinds)
            if kind != UseKind.OVERRIDE or any(map(self._known.exists, self.apis(term)))
        ]

    @cached_property
    def unknown(self) -> list[int]:
        """The uses on receivers of unknown class, among which are the variables of indexed modules."""
        return [
            term
            for term in self.members
            if not (apis := self.apis(term)) or self._known.is_on_variable(apis[0])
        ]

    @cached_property
    def on_variables(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for term, receiver in enumerate(self.uses.receivers):
            found[receiver].append(term)
        return dict(found)

    def _by_api(self, terms: Iterable[int]) -> dict[str, list[int]]:
        found = defaultdict(list)
        for term in terms:
            deadlines.check()
            # What resolves to nothing is still found as it is written.
            for api in self.apis(term) or [self.uses.references[term]]:
                found[api].append(term)
        return dict(found)


def terms_reader(corpus: Corpus) -> Callable[[str], Terms]:
    """For `Corpus.derived`."""
    return lru_cache(maxsize=512)(partial(Terms, corpus.word, Known(corpus)))


def owner_of(name: str) -> str:
    return name.rpartition(".")[0]


def paths_to(name: str) -> Iterator[str]:
    """`a`, `a.b` and `a.b.c`."""
    return accumulate(name.split("."), "{}.{}".format)


def _is_direct(reference: str) -> bool:
    return bool(reference) and "()" not in reference


@cache
def _listed_owners(conventions: Conventions) -> set[str]:
    """The modules and classes that have listed members, and the packages that hold those."""
    owners = set(map(owner_of, conventions.library_types()))
    return {path for owner in owners for path in paths_to(owner)}
