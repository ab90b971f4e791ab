"""A segment's links: which APIs each of its sites is a use of, as a linker resolves an object file's symbols.

A segment says how a use was written, which needs no other file. What that means depends on the rest of the
index, so it lies in a file of its own, which a writer replaces when modules that it depends on change.

Neighbouring sites that are written alike and mean the same form a *run*. Runs are resolved in *batches*, and
each batch notes what it consulted, with a digest of the stamps that those things had (see `stamps`). So any
corpus can tell which runs hold in it, whatever has changed and whatever it may not see.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate, indices, numbers, opaque, run_starts, spans, take
from idiomary.store.columns import read_columns, write_columns
from idiomary.store.segment import name_hash


class Reach(IntFlag):
    """How a use reaches its API."""

    DIRECT = 1  # through names alone, and not through the result of a call
    FUNCTION = 2  # directly, and it belongs to no class or object: a function, a class or a constant
    REAL = 4  # each definition in a subclass is stored as an override, but is one only if an ancestor has it
    MEMBER = 8  # on an object or a class, known or not
    UNKNOWN = 16  # on a receiver of unknown class, which a variable of an indexed module may be


RUN = np.dtype(
    [
        ("row", "<i4"),  # its first, in the segment's site table
        ("count", "<i4"),
        ("batch", "<i4"),
        ("apis", "<u2"),  # how many it is a use of; 0 if it is not resolved
        ("kind", "u1"),  # of use
        ("reach", "u1"),
    ]
)
_WORD = np.dtype([("run", "<i4"), ("api", "<i4")])
_TYPES: dict[str, np.typing.DTypeLike] = {
    "words": "<u8",
    "starts": _WORD,
    "runs": RUN,
    "apis": "<i4",
    "consulted": "<u8",
    "consulters": "<i4",
    "digests": "<u8",
    "routes": "<u8",
}


class Draft(NamedTuple):
    """Runs in any order, of which `Links.of` makes a table."""

    words: Array  # the key of each run's
    runs: Array
    stems: pa.Array  # those of the first run, then those of the second, and so on
    consulted: Array
    consulters: Array
    digests: Array


@dataclass(frozen=True)
class Links:
    words: Array  # sorted keys
    starts: Array  # where each word's runs and APIs begin, and where the last one's end
    runs: Array
    apis: Array  # each run's in turn, the nearest first, as numbers of `stems`
    stems: pa.Array
    consulted: Array  # sorted keys of stamps
    consulters: Array  # and the batch that consulted each
    digests: Array  # for each batch
    routes: Array  # for each file, the stamp of where its imports led
    stamp: str = ""  # of its file, when that was found to be whole

    @classmethod
    def empty(cls) -> "Links":
        arrays: dict[str, Any] = {name: np.zeros(0, dtype) for name, dtype in _TYPES.items()}
        arrays |= {"starts": np.zeros(1, _WORD), "stems": pa.nulls(0, pa.string())}
        return cls(**arrays)

    @classmethod
    def of(cls, drafts: Sequence[Draft], routes: Array) -> "Links":
        firsts = np.cumsum([0, *(len(each.digests) for each in drafts)], dtype=np.int32)[:-1]
        words, runs = (
            np.concatenate([each.words for each in drafts]),
            concatenate([each.runs for each in drafts]),
        )
        runs["batch"] += np.repeat(firsts, [len(each.runs) for each in drafts])
        order, sizes = np.lexsort((runs["row"], words)), runs["apis"].astype(int)
        entries, _ = spans((np.cumsum(sizes) - sizes)[order], sizes[order])
        stems = pa.concat_arrays([each.stems for each in drafts]).take(indices(entries)).dictionary_encode()
        words, runs = words[order], take(runs, order)
        starts = np.empty(len(first_runs := run_starts(words)) + 1, _WORD)
        starts["run"] = np.append(first_runs, len(runs))
        starts["api"] = np.append(0, np.cumsum(sizes[order]))[starts["run"]]
        consulted = np.concatenate([each.consulted for each in drafts])
        consulters = np.concatenate([each.consulters + n for each, n in zip(drafts, firsts, strict=True)])
        by_key = np.argsort(consulted, kind="stable")
        return cls(
            words[first_runs],
            starts,
            runs,
            numbers(stems.indices, np.int32),
            stems.dictionary,
            consulted[by_key],
            consulters[by_key],
            np.concatenate([each.digests for each in drafts]),
            routes,
        )

    def draft(self, kept: Array) -> Draft:
        """Some of the runs, with their batches."""
        runs = take(self.runs, np.flatnonzero(kept))
        is_used = np.bincount(runs["batch"], minlength=len(self.digests)) > 0
        renumbering, is_needed = np.cumsum(is_used, dtype=np.int32) - 1, is_used[self.consulters]
        runs["batch"] = renumbering[runs["batch"]]
        return Draft(
            np.repeat(self.words, np.diff(self.starts["run"]))[kept],
            runs,
            self.stems.take(indices(self.apis[np.repeat(kept, self.runs["apis"])])),
            self.consulted[is_needed],
            renumbering[self.consulters[is_needed]],
            self.digests[is_used],
        )

    def find(self, key: np.uint64) -> tuple[slice, slice] | None:
        """Where a word's runs and APIs lie."""
        place = self.words.searchsorted(key)
        if place == len(self.words) or self.words[place] != key:
            return None
        (first_run, first_api), (end_run, end_api) = self.starts[place : place + 2].tolist()
        return slice(first_run, end_run), slice(first_api, end_api)

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(getattr(self, name).nbytes for name in (*_TYPES, "stems"))

    def write(self, sink: pa.NativeFile) -> None:
        write_columns({name: opaque(getattr(self, name)) for name in _TYPES} | {"stems": self.stems}, sink)

    @classmethod
    def read(cls, path: Path, stamp: str) -> "Links":
        columns = read_columns(path)
        arrays = {name: numbers(columns[name], dtype) for name, dtype in _TYPES.items()}
        return cls(**arrays, stems=columns["stems"], stamp=stamp)


def word_key(language: str, word: str) -> int:
    return name_hash(f"{language} {word}")


def stem_of(api: str, word: str) -> str:
    """A space stands for the word that ends a name, so that all members of one class share their stem."""
    owner = api.removesuffix("." + word)
    return api if owner == api else owner + " "


def api_of(stem: str, word: str) -> str:
    return stem.replace(" ", "." + word)
