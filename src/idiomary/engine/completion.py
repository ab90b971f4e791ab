"""Complete a partly typed API name.

Names are read from the segments' sorted call terms, as they are written. Resolving each candidate's calls
would make the counts exact, but costs more than a keystroke may. One scan serves all keystrokes that share a
package (`np.`) or the first two letters of a name.
"""

import re
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice, product
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.engine.answers import ApiCount
from idiomary.engine.query import MAX_LENGTH, check_range
from idiomary.sast.graph import Array
from idiomary.sast.python.library import CONVENTIONS, PACKAGES
from idiomary.sast.python.references import BUILTINS, last_word, root
from idiomary.store.corpus import Corpus
from idiomary.store.postings import numbers
from idiomary.store.segment import Segment

MAX_COMPLETIONS = 100
_MAX_MEANINGS = 4
_SPELLINGS_PER_NAME = 3

# A term is "word reference receiver".
_FUNCTIONS = r" (?P<name>[^ (]+) $"
_METHODS = r"^(?P<name>\S+) (?:\S*\(\)\S*)? "

Tally = list[tuple[str, int]]  # names with their calls, most called first

_scans: WeakKeyDictionary[Corpus, Callable[[str, str], Tally]] = WeakKeyDictionary()


@dataclass(frozen=True)
class CompleteResponse:
    apis: list[ApiCount]


def complete(corpus: Corpus, prefix: str, k: int) -> CompleteResponse:
    check_range("k", k, MAX_COMPLETIONS)
    prefix = prefix.strip().removeprefix("@")
    if len(prefix) > MAX_LENGTH or not prefix or not is_searchable(prefix + "_"):
        return CompleteResponse([])
    owner, dot, start = prefix.rpartition(".")
    completer = _Completer(corpus, _SPELLINGS_PER_NAME * k)
    if owner:
        found = completer.members(owner, start)
    elif dot:
        found = completer.methods(start)
    else:
        package = _package(corpus, start)
        found = completer.functions(start) + completer.methods(start)
        found += completer.members(package, "") if package else []
    merged = merge_spellings(corpus, _ranked(set(found))[: _SPELLINGS_PER_NAME * k])
    return CompleteResponse([ApiCount(*each) for each in _ranked(merged.items())[:k]])


def is_searchable(name: str) -> bool:
    return all(part.isidentifier() for part in name.removeprefix(".").split("."))


def merge_spellings(corpus: Corpus, tally: Tally) -> Counter[str]:
    """Count each API under the first of its names, as a query would write it."""
    names: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for name, count in tally:
        if is_searchable(name):
            target = next(iter(corpus.resolver.apis(name)), name)
            merged[names.setdefault(target, name.removeprefix(BUILTINS))] += count
    return merged


class _Completer:
    def __init__(self, corpus: Corpus, limit: int) -> None:
        if corpus not in _scans:
            _scans[corpus] = lru_cache(maxsize=512)(partial(_scan, corpus.segments, corpus.visible_sites))
        self._corpus, self._limit, self._scan = corpus, limit, _scans[corpus]

    def functions(self, start: str) -> Tally:
        tally, start = self._scan(_FUNCTIONS, start[:2]), start.lower()
        return list(islice((e for e in tally if last_word(e[0]).lower().startswith(start)), self._limit))

    def methods(self, start: str) -> Tally:
        return self._under("", self._scan(_METHODS, start[:2]), start)

    def members(self, owner: str, start: str) -> Tally:
        """What a module or a class offers, however deep; or what is called on variables of this name."""
        head = root(owner)
        meanings = [name for name, _ in _ranked(self._corpus.aliases(head, "=").items())[:_MAX_MEANINGS]]
        if head in CONVENTIONS:
            meanings = [CONVENTIONS[head]]
        targets = [meaning + owner[len(head) :] for meaning in meanings] or [owner]
        found = [each for target in targets for each in self._offered(target, start)]
        if found or owner != head:
            return found
        return self._under(owner, self._scan(rf"^(?P<name>\S+) \S* {owner}$", start[:2]), start)

    def _offered(self, target: str, start: str) -> Tally:
        if self._corpus.resolver.is_class(target):
            pattern = rf" {re.escape(target)}(?:\(\))?\.(?P<name>[^ (]+) "
            return self._under(target, self._scan(pattern, ""), start)
        package = root(target)
        within = f"{target}.{start}".removeprefix(package + ".")
        return self._under(package, self._scan(rf" {re.escape(package)}\.(?P<name>[^ (]+) $", ""), within)

    def _under(self, owner: str, tally: Tally, start: str) -> Tally:
        start = start.lower()
        matching = ((f"{owner}.{name}", count) for name, count in tally if name.lower().startswith(start))
        return list(islice(matching, self._limit))


def _package(corpus: Corpus, start: str) -> str:
    """The most imported module whose name begins so."""
    known = {start, *sys.stdlib_module_names, *PACKAGES, *corpus.packages}
    imports = [
        (name, corpus.aliases(name, "=")[CONVENTIONS.get(name, name)])
        for name in known
        if name.startswith(start)
    ]
    return next((name for name, files in _ranked(imports) if files), "")


def _scan(segments: list[Segment], visible: list[Array], pattern: str, start: str) -> Tally:
    """Count visible calls by the `name` that a pattern finds in terms that start so, in any case."""
    names, counts = [pa.array([], pa.string())], [np.empty(0, int)]
    spellings = {"".join(letters) for letters in product(*({c.lower(), c.upper()} for c in start))}
    for (segment, is_visible), spelling in product(zip(segments, visible, strict=True), spellings):
        terms, starts = segment.calls.terms, segment.calls.starts
        first, last = (
            bisect_left(terms, bound, key=pa.StringScalar.as_py)
            for bound in (spelling, spelling + "\U0010ffff")
        )
        if first == last:
            continue
        matched = pc.indices_nonzero(pc.match_substring_regex(terms[first:last], pattern))
        names.append(pc.extract_regex(terms[first:last].take(matched), pattern).field("name"))
        calls = np.add.reduceat(is_visible[: starts[last]], starts[first:last], dtype=int)
        counts.append(calls[numbers(matched, np.int64)])
    encoded = pa.concat_arrays(names).dictionary_encode()
    totals = np.bincount(numbers(encoded.indices, np.int32), np.concatenate(counts)).astype(int).tolist()
    return _ranked(each for each in zip(encoded.dictionary.to_pylist(), totals, strict=True) if each[1])


def _ranked(counts: Iterable[tuple[str, int]]) -> Tally:
    return sorted(counts, key=lambda each: (-each[1], each[0]))
