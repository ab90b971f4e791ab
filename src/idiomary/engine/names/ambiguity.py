"""Put in order what a typed name may mean.

The full name of something that exists means only itself. Any other is read through the corpus's own imports
and variable names, and the most widely used reading wins.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from idiomary.engine.names.definitions import defined_names
from idiomary.engine.names.meanings import Meaning, Meanings, most, used
from idiomary.engine.names.parsing import EXACTLY, is_name
from idiomary.sast import kinds
from idiomary.sast.graph import UseKind
from idiomary.sast.references import BUILTINS, last_word, owner_of, root
from idiomary.store.corpus import Corpus
from idiomary.store.links import Reach

# A bare name means a function, unless members of that name are used this many times as often.
_MEMBER_MAJORITY = 3
# What reading an attribute counts there, beside a call. Nearly every word is some object's attribute.
_READ_WEIGHT = 0.2
# A module's name means a variable if that has so many such uses for each import of the module, or in all.
_VARIABLE_MAJORITY, SURELY_VARIABLE = 2, 20


class Reader:
    """It remembers every name that it has read, so it lasts for one query."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus = corpus.unfiltered
        self._conventions = corpus.language.conventions
        self._usual = self._conventions.usual_aliases
        self.meanings = Meanings(corpus)
        self._known = self.meanings.known
        self._read: dict[str, list[Meaning]] = {}

    def read(self, name: str) -> list[Meaning]:
        """The likeliest first. Only that one may lack uses, if it is a member that has possible ones."""
        if name not in self._read:
            self._read[name] = self._meanings_of(name)
        return self._read[name]

    def spelled(self, meaning: Meaning) -> tuple[str, Meaning] | None:
        """The plainest query that opens a meaning, and what it opens. Some modules' names cannot be typed."""
        key = meaning.key
        for name in (meaning.name, key.removeprefix(EXACTLY), key):
            if is_name(name, self._conventions) and (found := self.read(name)) and found[0].key == key:
                return name, found[0]
        return None

    def is_kept_in_module(self, meaning: Meaning) -> bool:
        """Whether it is a variable that nothing imports, such as a script's `model`."""
        if meaning.calls or meaning.member_of or not meaning.key.startswith(EXACTLY):
            return False
        return all(
            (segment.field_at("kind", segment.sites["node"][rows]) == kinds.VARIABLE).all()
            for segment, rows in zip(self._corpus.segments, self.meanings.sites(meaning), strict=True)
        )

    def _meanings_of(self, name: str) -> list[Meaning]:
        if name.startswith(EXACTLY):
            return self._in_full([name[1:]])
        owner, dot, word = name.rpartition(".")
        if name.startswith("."):
            variable = self.meanings.on_variable(last_word(owner), word) if owner else []
            return variable or used([self.meanings.on_any(word)])
        return self._qualified(name) if dot else self._bare(name)

    def _in_full(self, names: Iterable[str]) -> list[Meaning]:
        """Of some full names, those that are used, the widest first; failing that, one that may be."""
        named = [each for each in map(self.meanings.named, names) if not self.meanings.is_module(each)]
        if found := self._by_use(named):
            return found
        doubtful = next(filter(self.meanings.may_be_used, named), None)
        return [doubtful, self.meanings.on_any(last_word(doubtful.key))] if doubtful else []

    def _qualified(self, query: str) -> list[Meaning]:
        head, owner, word = root(query), last_word(owner_of(query)), last_word(query)
        rest, imports = query[len(head) :], self.meanings.aliases(head, "=")
        exact = self._in_full([query])
        if head not in self._usual and (
            exact or head in imports or self._conventions.is_known_library(head) or self._is_indexed(head)
        ):
            return self._in_package(query, exact, imports)
        builtin = [BUILTINS + head] if head in self._conventions.builtins else []
        imported = self._in_full([query, *(name + rest for name in [*builtin, *most(imports)])])
        if head in self._usual and not self._known.resolver.is_class(self._usual[head]):
            return imported or self._in_full([self._usual[head] + rest])
        is_variable = head in (owner, self._conventions.instance)
        variable = self.meanings.on_variable(owner, word) if is_variable else []
        if imported and head not in self._usual:
            # In a large corpus, nearly every common variable's name is also imported somewhere.
            return self._rivals(imported, variable) if not builtin else imported
        is_class_name = self._conventions.is_class_name
        if is_class_name(owner) or (owner == head and is_class_name(word)):
            found = self._ending_in(query) or self.meanings.on_variable(owner, word)
            return found or self._in_full(
                f"{name}.{word}" for name in defined_names(self._corpus, owner_of(query))
            )
        return variable or (self._ending_in(query) if head == owner else [])

    def _in_package(self, query: str, exact: list[Meaning], imports: Counter[str]) -> list[Meaning]:
        """Only the package's own names may stand in for it, as the class does in `datetime.now`."""
        head, _, rest = query.partition(".")
        target = next(iter(self._known.resolver.apis(query)), query)
        exists = self._known.exists(query) or self._known.exists(self._known.resolver.definer(target))
        if not exists:
            own = [name for name in (*most(imports), f"{head}.{head}") if root(name) == head]
            exact = self._in_full([query, *(f"{name}.{rest}" for name in own)])
        if "." in rest or self._known.is_module(query):
            return exact
        # Some module is named `ax` or `model`, but far more variables are.
        uses = self.meanings.word(rest)
        on_variables = uses.count(uses.on_variable(head))
        is_missing = not exists and self._is_indexed(head) and not exact
        if on_variables <= (0 if is_missing else min(_VARIABLE_MAJORITY * imports[head], SURELY_VARIABLE)):
            return exact
        variable = self.meanings.on_variable(head, rest)
        return (exact and exact + variable[:1]) if exists else self._rivals(exact, variable)

    def _is_indexed(self, name: str) -> bool:
        return self._conventions.library_of(name) in self._corpus.modules.packages

    def _rivals(self, imported: list[Meaning], variable: list[Meaning]) -> list[Meaning]:
        return used([*self._by_use(imported[:1] + variable[:1]), *imported, *variable]) or imported

    def _ending_in(self, query: str) -> list[Meaning]:
        return self._by_use(
            each for each in self.meanings.ending_in(query) if not self.meanings.is_module(each)
        )

    def _bare(self, word: str) -> list[Meaning]:
        uses = self.meanings.word(word)
        counts = uses.by_api(of_functions := uses.reached(Reach.FUNCTION))
        builtin = [BUILTINS + word] if BUILTINS + word in counts else []
        named = [each for each in map(self.meanings.api, most(counts)) if not self.meanings.is_module(each)]
        named = used([*map(self.meanings.api, builtin), *self._by_use(named)])
        variables = list(filter(self.is_kept_in_module, named))
        imports = self.meanings.aliases(word, "=")
        # No one writes `sys.path` as `path`, so what is called or imported by this name comes first.
        functions = sorted(
            (each for each in named if each not in variables),
            key=lambda each: not (each.calls or each.name in imports or each.name == word),
        )

        on_objects = np.setdiff1d(uses.reached(Reach.MEMBER), of_functions, True)
        calls = uses.count(on_objects[uses.kinds[on_objects] == UseKind.CALL])
        weight = calls + _READ_WEIGHT * (uses.count(on_objects) - calls)
        members = [self.meanings.on_any(word)] if weight else []
        if not functions:
            renamed = self._in_full(name for name in most(imports) if last_word(name) != word)
            found = used([*self._by_use(members + renamed), *variables])
        elif not builtin and weight > _MEMBER_MAJORITY * functions[0].count:
            found = members + functions + variables
        else:
            found = functions[:1] + members + functions[1:] + variables
        # `subprocess` asks for the module, whatever few attributes have its name.
        as_module = 0 if builtin else imports[self._usual.get(word, word)]
        return [] if found and not found[0].calls and as_module > _READ_WEIGHT * found[0].count else found

    def _by_use(self, meanings: Iterable[Meaning]) -> list[Meaning]:
        """Use in many repositories counts for more than much use in one."""

        def breadth(meaning: Meaning) -> float:
            in_each = np.bincount(self._corpus.repositories_of(self.meanings.sites(meaning)))
            return float(np.sqrt(np.sort(in_each)).cumsum()[-1])

        found = used(meanings)
        return sorted(found, key=lambda each: (-breadth(each), each.name)) if len(found) > 1 else found
