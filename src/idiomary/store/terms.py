"""The terms of a stored segment's uses, in under half the room of their text.

A term is "kind word reference receiver". Most of its bytes are the name of a module or a class that many
other terms have too. So each term is cut into pieces, and each distinct piece is stored once. Any term can
still be read where it lies, which a compressed block would not allow.
"""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.store.arrays import indices, narrowed, numbers
from idiomary.store.sorted_texts import SortedTexts

# The kind and the word; the reference up to its first call or last dot; its steps; its end; the receiver.
_PIECES = ("head", "owner", "steps", "last", "receiver")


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
        return self._joined(terms, range(1, len(_PIECES) - 1))

    def receivers(self, terms: Array) -> pa.Array:
        """Each follows a space."""
        return self.pieces.take(indices(self.codes[-1][terms] + self.firsts[-2:-1]))

    def span(self, prefix: str) -> range:
        """The terms that begin so. The prefix may not go past the space after the word."""
        heads, codes = self._heads.span(prefix), self.codes[0].data
        first = bisect_left(codes, heads.start)
        return range(first, bisect_left(codes, heads.stop, first) if heads else first)

    def on_receiver(self, receiver: str) -> Array:
        """Whether each term ends in this receiver."""
        code = pc.index(self.pieces[self.firsts[-2] :], " " + receiver).as_py()
        return self.codes[-1] == code if code >= 0 else np.zeros(len(self), bool)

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
        return SortedTexts(self.pieces[: self.firsts[1]])


def _cut(texts: pa.Array, mark: str, *, reverse: bool) -> tuple[pa.Array, pa.Array]:
    """What comes before the first or last mark, and the rest."""
    halves = pc.split_pattern(texts, mark, max_splits=1, reverse=reverse)
    seconds = pc.list_element(pc.list_slice(halves, 1, 2, return_fixed_size_list=True), 0)
    return pc.list_element(halves, 0), pc.binary_join_element_wise("", seconds, mark).fill_null("")
