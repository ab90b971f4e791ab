"""A segment: the graphs, use sites and compressed source of some files.

On disk it is one file of `columns`, which is mapped into memory and used as it lies. Segments share nothing
with each other: what their uses mean is in their `links`. `site_files` and `packages` follow
from the rest, and are stored so that no reader has to pass over a whole segment.
"""

import json
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import zstandard
from xxhash import xxh3_64_intdigest

from idiomary.sast.graph import NODE, Array, Graph, Import, Outline, UseKind
from idiomary.store.arrays import numbers, opaque
from idiomary.store.columns import read_columns, write_columns
from idiomary.store.glossary import Glossary
from idiomary.store.postings import Postings
from idiomary.store.ranges import unpack_ranges
from idiomary.store.sharding.steps import Owners, on_owner
from idiomary.store.terms import PackedTerms

FILE = np.dtype(
    [
        ("digest", "<u8"),  # of the file's bytes and module name
        ("outline", "<u8"),  # a hash of its outline, and of what it imports
        ("module", "<u8"),  # of its module's name
        ("stem", "<u8"),  # and of its last word
        ("top", "<u8"),  # of its first word
        ("parent", "<u8"),  # of all but its last word
        ("root", "<u8"),  # a hash of its repository and its import root
        ("folder", "<u8"),  # and of its repository, its folder and its parent
        ("place", "<u8"),  # and of its repository and its path
        ("nodes", "<i4"),  # how many it has; 0 if it could not be read
        ("functions", "<i4"),
        ("calls", "<i4"),
        ("cells", "<i4"),  # if it is a notebook
        ("quality", "<f4"),  # how good an example it sets, up to 1
        ("analyser", "<i4"),  # the version of its language's analyser
        ("role", "u1"),  # a `Role`
        ("nested", "?"),  # whether its import root lies below its repository's top
    ],
    align=True,
)
UNIT = np.dtype(
    [
        ("fingerprint", "<u8"),  # copies share it
        ("root", "<i4"),
        ("file", "<i4"),
        ("outermost", "<i4"),  # how many units back its top-level class or function lies
    ]
)
SITE = np.dtype([("node", "<i4"), ("unit", "<i4"), ("line", "<i4")])
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9], np.uint64)  # odd, and from SplitMix64
VECTOR = np.dtype([("embedding", "u1", 64)])
TEXT = pa.struct(
    [(name, pa.string()) for name in ("repository", "path", "module", "language", "problem", "root")]
    + [("imported", pa.string())]  # the first words of all that it imports, between spaces
    + [(name, pa.binary()) for name in ("source", "ranges", "context", "outline")]
)


@dataclass(frozen=True)
class Segment:
    files: Array
    texts: pa.StructArray  # one for each file
    units: Array
    nodes: Array
    uses: Postings  # "kind word reference receiver" -> sites; the kind is one digit, so calls come first
    aliases: Postings  # "name = target", and "word as name" for the target's last word -> files
    label_ids: Array  # sorted
    labels: pa.Array
    glossary: Glossary
    model: str = ""  # whose embeddings `vectors` are, if there are any
    vectors: Array = field(default_factory=lambda: np.empty(0, VECTOR))  # one for each call
    stamp: str = ""  # of its file, when that was found to be whole
    owners: Owners | None = None  # if other processes hold its bulk; see `sharding`

    def __post_init__(self) -> None:
        self.nodes.flags.writeable = False  # as when it is mapped, or Numba would compile each kernel twice

    @property
    def sites(self) -> Array:
        return self.uses.rows

    @cached_property
    def terms(self) -> PackedTerms:
        """Those of `uses`, as they are stored."""
        terms = self.uses.terms
        return terms if isinstance(terms, PackedTerms) else PackedTerms.of(terms)

    @property
    def random_keys(self) -> "RandomKeys":
        return RandomKeys(self)

    @cached_property
    def kind_starts(self) -> Array:
        """Where the sites of each kind of use begin, and where the last ones end."""
        firsts = [self.uses.span(str(kind)).start for kind in range(len(UseKind) + 1)]
        return np.asarray(self.uses.starts[firsts])

    @property
    def call_count(self) -> int:
        return int(self.kind_starts[1])

    def kinds_at(self, rows: Array) -> Array:
        return np.asarray(self.kind_starts.searchsorted(rows, "right") - 1, np.int8)

    def words(self) -> set[str]:
        """The last names of everything that is used."""
        return set(self.terms.vocabulary.words.to_pylist())

    @cached_property
    def first_nodes(self) -> Array:
        """Where each file's nodes begin, and where the last one's end."""
        return np.append(0, np.cumsum(self.files["nodes"]))

    @cached_property
    def unit_bounds(self) -> Array:
        """Where each unit's nodes begin, and where the last one's end."""
        return np.append(self.units["root"], self.first_nodes[-1]).astype(np.int32)

    @cached_property
    def site_files(self) -> Array:
        return np.asarray(self.units["file"][self.sites["unit"]])

    @cached_property
    def packages(self) -> Postings:
        """The first word of a reference, and a space -> terms of `uses`."""
        roots = pc.replace_substring_regex(self.uses.all_terms(), "^. [^ ]* ([^ .]*).*", r"\1 ")
        terms = np.arange(len(roots), dtype="<i4")
        return Postings.of(roots, terms, terms)

    @cached_property
    def repositories(self) -> tuple[list[str], Array]:
        """Their names, and which one each file is in."""
        return self._encoded("repository")

    def in_language(self, name: str) -> Array:
        """Whether each file is."""
        names, of_file = self.languages
        return np.asarray(of_file == (names.index(name) if name in names else -1))

    @cached_property
    def languages(self) -> tuple[list[str], Array]:
        """As `repositories`."""
        return self._encoded("language")

    def _encoded(self, name: str) -> tuple[list[str], Array]:
        encoded = self.texts.field(name).dictionary_encode()
        return encoded.dictionary.to_pylist(), numbers(encoded.indices, np.int32)

    def word_at(self, row: int) -> str:
        term = bisect_right(self.uses.starts.data, row) - 1
        return str(self.terms.vocabulary.words[self.terms.codes[0].item(term)].as_py())

    def label_at(self, rows: Array | slice) -> Array:
        """The labels of some sites."""
        return self.field_at("label", self.sites["node"][rows])

    def field_at(self, name: str, nodes: Array) -> Array:
        """One field of some nodes."""
        return np.asarray(self.nodes[name][nodes])

    def label(self, identity: int) -> str | None:
        place = int(self.label_ids.searchsorted(np.uint32(identity)))
        is_here = place < len(self.label_ids) and self.label_ids[place] == identity
        return self.label_text(place) if is_here else None

    def label_text(self, place: int) -> str:
        return str(self.labels[place].as_py())

    def text(self, name: str, file: int) -> Any:
        return self.texts.field(name)[file].as_py()

    def graph(self, file: int) -> Graph:
        nodes, source, ranges = self._packed_graph(file)
        return Graph(zstandard.decompress(source), nodes, unpack_ranges(zstandard.decompress(ranges), nodes))

    @on_owner
    def _packed_graph(self, file: int) -> tuple[Array, bytes, bytes]:
        nodes = self.nodes[self.first_nodes[file] : self.first_nodes[file + 1]]
        return nodes, self.text("source", file), self.text("ranges", file)

    def source(self, file: int) -> bytes:
        return zstandard.decompress(self.text("source", file))

    def imports(self, file: int) -> list[Import]:
        return [Import(*fields) for fields in self._context(file)["imports"]]

    def cells(self, file: int) -> list[list[int]]:
        """A notebook's cell numbers, each with its first line."""
        return list(self._context(file)["cells"])

    def targets(self, file: int) -> dict[str, str]:
        """Where the project's configuration led the file's imports."""
        return dict(self._context(file).get("targets", {}))

    def locate(self, file: int, line: int) -> tuple[str, str, int, int]:
        """The repository, the path, the line and, in a notebook, the cell in which it is counted."""
        path, cell = self.text("path", file), 0
        if self.files["cells"][file] and (cells := self.cells(file)):
            cell, first_line = cells[bisect_right(cells, line, key=lambda entry: entry[1]) - 1]
            line -= first_line - 1
        return self.text("repository", file), path, line, cell

    def outline(self, file: int) -> Outline:
        return _outline(self.text("outline", file))

    def _context(self, file: int) -> Any:
        return json.loads(zstandard.decompress(self.text("context", file)))

    def write(self, sink: pa.NativeFile) -> None:
        arrays = {"texts": self.texts, "labels": self.labels, "model": pa.array([self.model])}
        for name in ("files", "units", "nodes", "label_ids", "site_files", "vectors"):
            arrays[name] = opaque(getattr(self, name))
        arrays |= replace(self.uses, terms=self.terms).arrays("uses")
        for name in ("aliases", "packages"):
            arrays |= getattr(self, name).arrays(name)
        arrays |= self.glossary.arrays()
        write_columns(arrays, sink)

    @classmethod
    def read(cls, path: Path, stamp: str) -> "Segment":
        arrays = read_columns(path)
        segment = cls(
            files=numbers(arrays["files"], FILE),
            texts=arrays["texts"],
            units=numbers(arrays["units"], UNIT),
            nodes=numbers(arrays["nodes"], NODE),
            uses=Postings.read(arrays, "uses", SITE),
            aliases=Postings.read(arrays, "aliases", "<i4"),
            label_ids=numbers(arrays["label_ids"], "<u4"),
            labels=arrays["labels"],
            glossary=Glossary.read(arrays),
            model=arrays["model"][0].as_py(),
            vectors=numbers(arrays["vectors"], VECTOR),
            stamp=stamp,
        )
        vars(segment).update(
            site_files=numbers(arrays["site_files"], "<i4"), packages=Postings.read(arrays, "packages", "<i4")
        )
        return segment


@dataclass(frozen=True)
class RandomKeys:
    """Each site has 32 bits that its place fixes, so that samples do not depend on storage."""

    segment: Segment

    def __getitem__(self, rows: Array | slice) -> Array:
        segment = self.segment
        files = segment.site_files[rows]
        keys = (segment.sites["node"][rows] - segment.first_nodes.take(files)).view(np.uint64)
        keys += segment.files["place"][files]
        for multiplier in _MIXERS:
            keys *= multiplier
            keys ^= keys >> np.uint64(32)
        return np.asarray(keys, np.uint32)


@lru_cache(maxsize=256)  # one is often read a few times in a row; `Memory` keeps them for longer
def _outline(packed: bytes) -> Outline:
    outline = Outline(**json.loads(zstandard.decompress(packed)))
    for table in (outline.classes, outline.values):  # the garbage collector learns to skip tuples
        table.update(zip(table, list(map(tuple, table.values())), strict=True))
    return outline


def name_hash(name: str) -> int:
    return xxh3_64_intdigest(name.encode(errors="surrogatepass"))
