"""The terms of a stored segment's uses, in under half the room of their text.

A term is "kind word reference receiver". Most of its bytes are the name of a module or a class that many
other terms have too. So each term is cut into pieces, and each distinct piece is stored once. Any term can
still be read where it lies, which a compressed block would not allow.
"""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.sast.references import SUPER
from idiomary.store.arrays import indices, marks, narrowed, numbers, rows, run_starts
from idiomary.store.sorted_texts import SortedTexts
from idiomary.store.vocabulary import Vocabulary

# The kind and the word; the reference up to its first call or last dot; its steps; its end; the receiver.
_PIECES = ("head", "owner", "steps", "last", "receiver")
_HEAD, _OWNER, _STEPS, _LAST, _RECEIVER = range(len(_PIECES))
_REFERENCE = range(_OWNER, _RECEIVER)


@dataclass(frozen=True)
class PackedTerms:
    """Reads as the sorted Arrow array that it was made from, by `take`, `len` and a number."""

    pieces: pa.Array  # the distinct ones of each of `_PIECES` in turn
    firsts: Array  # where those of each begin, and where the last ones end
    codes: list[Array]  # for each of `_PIECES`, which one each term has

    @classmethod
    def of(cls, terms: pa.Array) -> "PackedTerms":
        fields = pc.split_pattern(terms, " ")
        kind, word, reference, receiver = (pc.list_element(fields, field) for field in range(4))
        path, last = _cut(reference, ".", reverse=True)
        columns = [
            pc.binary_join_element_wise(kind, word, "", " "),
            *_cut(path, "(", reverse=False),
            last,
            pc.binary_join_element_wise("", receiver, " "),
        ]
        encoded = [column.dictionary_encode() for column in columns]
        return cls(
            pa.concat_arrays([each.dictionary for each in encoded]),
            np.cumsum([0, *(len(each.dictionary) for each in encoded)]),
            [narrowed(numbers(each.indices, np.int32)) for each in encoded],
        )

    @classmethod
    def read(cls, arrays: Mapping[str, pa.Array], name: str) -> "PackedTerms":
        firsts, *codes = (arrays[f"{name}.{part}"].to_numpy() for part in ("firsts", *_PIECES))
        return cls(arrays[f"{name}.pieces"], firsts, codes)

    def arrays(self, name: str) -> dict[str, pa.Array]:
        tables = {"firsts": self.firsts, **dict(zip(_PIECES, self.codes, strict=True))}
        return {f"{name}.pieces": self.pieces} | {f"{name}.{part}": pa.array(a) for part, a in tables.items()}

    def __len__(self) -> int:
        return len(self.codes[0])

    def __getitem__(self, term: int) -> pa.Scalar:
        return self.take(np.array([term]))[0]

    def take(self, terms: Array) -> pa.Array:
        return self._joined(terms, range(len(_PIECES)))

    def references(self, terms: Array) -> pa.Array:
        return self._joined(terms, _REFERENCE)

    def owners(self, terms: Array) -> pa.Array:
        """How their references begin: up to the first call, or else the last dot."""
        return self._pieces_of(_OWNER, terms)

    def receivers(self, terms: Array) -> pa.Array:
        """Each follows a space."""
        return self._pieces_of(_RECEIVER, terms)

    def span(self, prefix: str) -> range:
        """The terms that begin so. The prefix may not go past the space after the word."""
        heads, codes = self._heads.span(prefix), self.codes[_HEAD].data
        first = bisect_left(codes, heads.start)
        return range(first, bisect_left(codes, heads.stop, first) if heads else first)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The word of each head."""
        return Vocabulary(pc.utf8_slice_codeunits(self._distinct(_HEAD), 2, -1))

    def words(self, terms: Array) -> pa.Array:
        return self.vocabulary.words.take(indices(self.codes[_HEAD][terms]))

    def starting(self, start: str) -> Array:
        """The terms whose word begins so, in any case. Those of one kind and word lie together."""
        return rows(self._head_starts, self.vocabulary.starting(start))[0] if start else np.arange(len(self))

    def functions(self, among: Array) -> Array:
        """Those that are reached through names alone, and not through a variable."""
        return self.on_receiver("", among[~self._is_member(among)])

    def members(self, among: Array) -> Array:
        """Overrides are left out, since most definitions in subclasses override nothing."""
        return among.compress(self._is_member(among) & ~self._holds(SUPER, among))

    def on_receiver(self, receiver: str, among: Array) -> Array:
        return among.compress(self.codes[_RECEIVER][among] == self._code(_RECEIVER, " " + receiver))

    def of_owner(self, name: str, among: Array) -> Array:
        """Those that are written as members of a class, or of a call of it."""
        own = among.compress(self.codes[_OWNER][among] == self._code(_OWNER, name))
        return own.compress(
            np.isin(self.codes[_STEPS][own], [self._code(_STEPS, each) for each in ("", "()")])
        )

    def _is_member(self, terms: Array) -> Array:
        """Whether each is reached through a call, or in a way that is unknown."""
        return np.asarray(self._holds("(", terms) | (self.codes[_OWNER][terms] == self._code(_OWNER, "")))

    def _holds(self, mark: str, terms: Array) -> Array:
        """Whether each one's reference does."""
        if mark not in self._marked:
            self._marked[mark] = marks(pc.match_substring(self.pieces, mark))
        found = (self._marked[mark][self.firsts[piece] :][self.codes[piece][terms]] for piece in _REFERENCE)
        return np.asarray(reduce(np.logical_or, found))

    def _pieces_of(self, piece: int, terms: Array) -> pa.Array:
        return self.pieces.take(indices(self.codes[piece][terms] + np.int64(self.firsts[piece])))

    def _distinct(self, piece: int) -> pa.Array:
        return self.pieces[self.firsts[piece] : self.firsts[piece + 1]]

    def _code(self, piece: int, text: str) -> np.int64:
        """-1 if no term has it."""
        if not text.strip():
            return self._blanks[piece]
        return np.int64(pc.index(self._distinct(piece), pa.scalar(text, pa.string())).as_py())

    @cached_property
    def _blanks(self) -> dict[int, np.int64]:
        """The codes of no owner, no steps and no receiver, which most questions need."""
        blanks = {_OWNER: "", _STEPS: "", _RECEIVER: " "}
        return {
            piece: np.int64(pc.index(self._distinct(piece), text).as_py()) for piece, text in blanks.items()
        }

    @cached_property
    def _marked(self) -> dict[str, Array]:
        return {}

    @cached_property
    def _head_starts(self) -> Array:
        """Where each head's terms begin, and where the last one's end."""
        return np.append(run_starts(self.codes[_HEAD]), len(self))

    def _joined(self, terms: Array, wanted: range) -> pa.Array:
        chosen = np.empty((len(terms), len(wanted)), np.int32)
        for column, piece in enumerate(wanted):
            chosen[:, column] = self.codes[piece][terms]
        chosen += self.firsts[wanted.start : wanted.stop]
        # Each term's pieces now lie end to end, so the terms are the same bytes with fewer boundaries.
        _, offsets, data = self.pieces.take(indices(chosen)).buffers()
        bounds = np.frombuffer(offsets, np.int32, chosen.size + 1)[:: len(wanted)].copy()
        return pa.StringArray.from_buffers(len(terms), pa.py_buffer(bounds), data)

    @cached_property
    def _heads(self) -> SortedTexts:
        """They were numbered as they first occurred, so they are sorted as the terms are."""
        return SortedTexts(self._distinct(_HEAD))


def _cut(texts: pa.Array, mark: str, *, reverse: bool) -> tuple[pa.Array, pa.Array]:
    """What comes before the first or last mark, and the rest."""
    halves = pc.split_pattern(texts, mark, max_splits=1, reverse=reverse)
    seconds = pc.list_element(pc.list_slice(halves, 1, 2, return_fixed_size_list=True), 0)
    return pc.list_element(halves, 0), pc.binary_join_element_wise("", seconds, mark).fill_null("")
