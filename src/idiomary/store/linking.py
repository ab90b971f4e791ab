"""Resolve sites into `links`, and tell which links no longer hold.

A writer links all that is new or stale before it publishes, so a query that sees the whole index resolves no
use. One that may see less links again, for the words that it reads, whatever was resolved through the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary import deadlines
from idiomary.languages import Language
from idiomary.sast.graph import Array, Outline, UseKind
from idiomary.sast.references import owner_of
from idiomary.sast.resolution import Resolver
from idiomary.store.arrays import rows as rows_of
from idiomary.store.arrays import run_starts
from idiomary.store.known import Known
from idiomary.store.links import RUN, Draft, Links, Reach, stem_of, word_key
from idiomary.store.modules import Imports, Modules
from idiomary.store.roots import Roots, plain
from idiomary.store.segment import Segment
from idiomary.store.stamps import module_keys, script_key

# An edit costs the batches that consulted its module, but each batch works out base classes for itself.
_BATCH_SIZE = 2000
_DIRECT, _FUNCTION, _REAL, _MEMBER, _UNKNOWN = map(int, Reach)  # flags take a microsecond to combine


class _Spelling(NamedTuple):
    meaning: str  # the reference as it is meant where it was written; see `roots`
    reference: str
    word: str
    is_override: bool


def stale_runs(links: Links, segment: Segment, position: int, imports: Imports) -> Array | None:
    """Whether each run may mean something else in these visible files, or None if none does.

    The answer for runs in other languages means nothing.
    """
    stamps = imports.stamps
    has_changed = stamps.digests(links.consulted, links.consulters, len(links.digests)) != links.digests
    routes = stamps.routes(position)
    is_rerouted = (routes != links.routes) & (routes != 0)
    if not has_changed.any() and not is_rerouted.any():
        return None
    is_stale: Array = has_changed[links.runs["batch"]]
    if is_rerouted.any():
        before, rows = np.append(0, np.cumsum(is_rerouted[segment.site_files])), links.runs["row"]
        is_stale |= before[rows + links.runs["count"]] > before[rows]
    return is_stale if is_stale.any() else None


def link(segment: Segment, rows: Array, imports: Imports) -> Draft:
    """The runs of some ascending rows, all in the language of `imports`."""
    terms, term_of_row = np.unique(segment.uses.starts.searchsorted(rows, "right") - 1, return_inverse=True)
    fields = pc.split_pattern(segment.uses.terms.take(terms), " ").flatten().to_pylist()
    kinds, words, references = list(map(int, fields[::4])), fields[1::4], fields[2::4]
    meanings, meaning_of_row = _meanings(references, term_of_row, segment, rows, imports.roots)
    firsts = run_starts(meaning_of_row << 32 | rows - np.arange(len(rows)))
    numbers: dict[_Spelling, int] = {}
    spelling_of_meaning = [
        numbers.setdefault(
            _Spelling(meaning, references[term], words[term], kinds[term] == UseKind.OVERRIDE), len(numbers)
        )
        for term, meaning in meanings
    ]
    resolved, stems = np.empty(len(numbers), RUN), [[""]] * len(numbers)
    consulted: list[set[int]] = []
    modules = [imports.modules(), *([imports.modules(qualifies=True)] if imports.roots.contested else [])]
    for spellings in _batches(list(numbers), imports):
        deadlines.check()
        batch = _Batch(imports.language, modules)
        for spelling in spellings:
            apis, reach = batch.resolve(spelling)
            resolved[numbers[spelling]] = 0, 0, len(consulted), len(apis), 0, reach
            stems[numbers[spelling]] = [stem_of(api, spelling.word) for api in apis]
        consulted.append(batch.consulted)
    chosen = np.array(spelling_of_meaning, int)[meaning_of_row[firsts]]
    runs = resolved[chosen]
    runs["row"], runs["count"] = rows[firsts], np.diff(firsts, append=len(rows))
    runs["kind"] = np.array(kinds, np.uint8)[term_of_row[firsts]]
    keys = {word: word_key(imports.language.name, word) for word in set(words)}
    entries, _ = rows_of(np.append(0, np.cumsum(resolved["apis"], dtype=int)), chosen)
    all_consulted = np.array([key for each in consulted for key in each], np.uint64)
    consulters = np.repeat(np.arange(len(consulted), dtype=np.int32), list(map(len, consulted)))
    return Draft(
        np.array(list(map(keys.get, words)), np.uint64)[term_of_row[firsts]],
        runs,
        pa.array([stem for each in stems for stem in each], pa.string()).take(entries),
        all_consulted,
        consulters,
        imports.stamps.digests(all_consulted, consulters, len(consulted)),
    )


def _meanings(
    references: Sequence[str], term_of_row: Array, segment: Segment, rows: Array, roots: Roots
) -> tuple[list[tuple[int, str]], Array]:
    """Pairs of a term and what it means, and each row's. A term may mean different things in two folders."""
    varies = np.array(list(map(roots.is_relative, references)), bool)
    meanings = {(term, references[term]): n for n, term in enumerate(np.flatnonzero(~varies).tolist())}
    meaning_of_row = (np.cumsum(~varies) - 1)[term_of_row]
    chosen = np.flatnonzero(varies[term_of_row])
    files, terms = segment.site_files[rows[chosen]], term_of_row[chosen]
    pairs = segment.files["folder"][files] ^ terms.astype(np.uint64)
    _, firsts, pair_of_row = np.unique(pairs, return_index=True, return_inverse=True)
    numbered = [
        meanings.setdefault((term, roots.reach(references[term], segment, file)), len(meanings))
        for term, file in zip(terms[firsts].tolist(), files[firsts].tolist(), strict=True)
    ]
    meaning_of_row[chosen] = np.array(numbered, int)[pair_of_row]
    return list(meanings), meaning_of_row


def _batches(spellings: list[_Spelling], imports: Imports) -> Iterator[list[_Spelling]]:
    """Neighbours by name consult the same modules. What a generic holds may come from any library."""
    library_of = imports.language.conventions.library_of
    groups = defaultdict(list)
    for each in sorted(spellings, key=attrgetter("meaning")):
        groups[library_of(each.meaning), "[" in each.meaning].append(each)
    for members in groups.values():
        for first in range(0, len(members), _BATCH_SIZE):
            yield members[first : first + _BATCH_SIZE]


class _Batch:
    """Resolvers that start from nothing, so that all that their answers depend on is noted."""

    def __init__(self, language: Language, modules: Sequence[Modules]) -> None:
        """The first `modules` give plain names, and the last qualified ones, if any name needs that."""
        self._outlines: set[str] = set()
        self._scripts: set[str] = set()
        resolvers = [self._noting(language, each) for each in modules]
        self._plain, self._qualifying = resolvers[0], resolvers[-1]
        self._known = Known(self._plain, language.conventions)

    @property
    def consulted(self) -> set[int]:
        modules = {key for name in self._outlines for key in module_keys(name)}
        return modules.union(map(script_key, self._scripts))

    def resolve(self, spelling: _Spelling) -> tuple[tuple[str, ...], int]:
        """What it is a use of, and how it reaches that."""
        apis, known = self._apis(spelling), self._known
        is_unknown = not apis or known.is_on_variable(apis[0])
        is_direct = bool(spelling.reference) and "()" not in spelling.reference
        reach = _DIRECT if is_direct else 0
        if is_direct and not is_unknown and not known.is_member(apis[0]):
            reach |= _FUNCTION
        if spelling.is_override and not any(map(known.exists, apis)):
            return apis, reach
        if reach & _FUNCTION and any(
            "." not in each or known.is_module(each) for each in map(owner_of, apis)
        ):
            return apis, reach | _REAL
        return apis, reach | _REAL | _MEMBER | (_UNKNOWN if is_unknown else 0)

    def _apis(self, spelling: _Spelling) -> tuple[str, ...]:
        found, written = self._qualifying.apis(spelling.meaning), spelling.reference
        if "@" in "".join(found):
            found = tuple(dict.fromkeys(map(plain, found)))
        if not found or written == spelling.meaning:
            return found
        # Typed with no file around it, a name that leads elsewhere in each root stands for all of those.
        owner, _, word = written.rpartition(".")
        typed = f"{owner.removesuffix('()')}.{word}"
        is_ambiguous = typed not in found and "()" not in typed and self._plain.apis(written)[:1] == (typed,)
        return (*found, typed) if is_ambiguous else found

    def _noting(self, language: Language, modules: Modules) -> Resolver:
        outlines, scripts = self._outlines, self._scripts

        def outline(name: str) -> Outline | None:
            outlines.add(name)
            return modules.outline(name)

        def script(stem: str) -> str:
            scripts.add(stem)
            return modules.script(stem)

        return language.resolver(outline, script, language.conventions)
