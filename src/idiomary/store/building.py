"""Make segments: from analysed files, or from the live files of other segments."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import zstandard
from xxhash import xxh3_64_intdigest

from idiomary.sast import kinds
from idiomary.sast.graph import NODE, Analysis, Array, Graph
from idiomary.sast.references import last_word
from idiomary.sast.references import root as head_of
from idiomary.sources import Role
from idiomary.store.arrays import concatenate
from idiomary.store.glossary import Glossary
from idiomary.store.postings import Postings
from idiomary.store.ranges import pack_ranges
from idiomary.store.segment import FILE, SITE, TEXT, UNIT, Segment, name_hash


@dataclass(frozen=True)
class FileRecord:
    repository: str
    path: str
    module: str
    digest: int
    problem: str = ""
    quality: float = 1.0
    cells: Sequence[tuple[int, int]] = ()
    text: str | None = None  # as it is stored; None if it could not be decoded
    language: str = "python"
    analyser: int = 0  # its version
    root: str = ""  # the folder from which its module's name is counted
    role: Role = Role.MODULE
    targets: Mapping[str, str] = field(default_factory=dict)  # see `Project.import_targets`


class SegmentBuilder:
    def __init__(self) -> None:
        self._compress = zstandard.ZstdCompressor(level=5).compress  # 9% smaller than level 1, for 8 ms a MB
        self._files: list[tuple[float, ...]] = []
        self._texts: list[tuple[str | bytes, ...]] = []
        self._units: list[tuple[int, int, int, int]] = []
        self._nodes = [np.empty(0, NODE)]
        self._sites = [np.empty(0, SITE)]
        self._terms: list[str] = []
        self._aliases: list[tuple[str, int]] = []
        self._labels: dict[str, int] = {}
        self._node_count = 0

    def add(self, record: FileRecord, analysis: Analysis | None) -> None:
        """A file that could not be read is kept too, so that it is reported and not tried again.

        So is its text, if there is any, which a later release may be able to analyse.
        """
        names = (record.repository, record.path, record.module, record.language, record.problem, record.root)
        hashes, traits = _hashes(record), (record.analyser, record.role, bool(record.root))
        lasting = {"cells": record.cells, "role": record.role, "targets": dict(record.targets)}
        if analysis is None:
            self._files.append((record.digest, 0, *hashes, 0, 0, 0, 0, 0, *traits))
            source = b"" if record.text is None else self._compress(record.text.encode())
            context = self._compress(json.dumps(lasting).encode())
            self._texts.append((*names, "", source, b"", context, b""))
            return
        graph, file = analysis.graph, len(self._files)
        context = json.dumps({"imports": analysis.imports, **lasting}).encode()
        targets = [target for _, target in analysis.aliases] + analysis.outline.stars
        targets += [
            each.target for each in analysis.imports if not each.target.startswith(record.module + ".")
        ]
        imported = " ".join(sorted(set(map(head_of, targets))))
        outline = json.dumps(vars(analysis.outline)).encode()
        digests = record.digest, xxh3_64_intdigest(outline, seed=name_hash(imported))
        counts = len(graph.nodes), analysis.functions, len(analysis.calls), len(record.cells)
        self._files.append((*digests, *hashes, *counts, record.quality, *traits))
        blobs = graph.source, pack_ranges(graph.ranges, graph.nodes), context, outline
        self._texts.append((*names, imported, *map(self._compress, blobs)))
        roots = np.flatnonzero(graph.nodes["kind"] == kinds.UNIT)
        uses = analysis.calls + analysis.other_uses
        self._sites.append(self._locate(graph, [use.node for use in uses], roots))
        self._terms += [
            f"{kind} {word} {reference} {receiver}" for _, word, reference, receiver, kind in uses
        ]
        outermost = reach = 0
        for unit, (root, (start, end)) in enumerate(
            zip(roots.tolist(), graph.ranges[roots].tolist(), strict=True)
        ):
            if unit and start >= reach:
                outermost, reach = unit, end
            fingerprint = xxh3_64_intdigest(graph.source[start:end].translate(None, b" \t\n"))
            self._units.append((fingerprint, self._node_count + root, file, unit - outermost))
        for name, target in sorted(analysis.aliases):
            self._aliases.append((f"{name} = {target}", file))
            if name != last_word(target):
                self._aliases.append((f"{last_word(target)} as {name}", file))
        self._labels |= analysis.labels
        self._nodes.append(graph.nodes)
        self._node_count += len(graph.nodes)

    def _locate(self, graph: Graph, used: list[int], roots: Array) -> Array:
        nodes = np.array(used, np.int64)
        (newlines,) = (np.frombuffer(graph.source, np.uint8) == ord("\n")).nonzero()
        sites = np.empty(len(nodes), SITE)
        sites["node"] = nodes + self._node_count
        sites["unit"] = roots.searchsorted(nodes, "right") - 1 + len(self._units)
        sites["line"] = newlines.searchsorted(graph.ranges[nodes, 0]) + 1
        return sites

    def build(self, glossary: Glossary) -> Segment:
        terms, files = zip(*self._aliases, strict=True) if self._aliases else ((), ())
        label_ids, first = np.unique(np.array(list(self._labels.values()), "<u4"), return_index=True)
        numbers = np.arange(len(self._terms))
        order = Postings.of(pa.array(self._terms, pa.string()), numbers, numbers)
        return Segment(
            files=np.array(self._files, FILE),
            texts=pa.array(self._texts, TEXT),
            units=np.array(self._units, UNIT),
            nodes=concatenate(self._nodes),
            uses=replace(order, rows=concatenate(self._sites).take(order.rows)),
            aliases=Postings.of(pa.array(terms, pa.string()), np.arange(len(terms)), np.array(files, "<i4")),
            label_ids=label_ids,
            labels=pa.array(list(self._labels), pa.string()).take(first),
            glossary=glossary,
        )


def _hashes(record: FileRecord) -> tuple[int, ...]:
    """The fields of a `FILE` that follow from where it lies."""
    module, folder = record.module, record.path.rpartition("/")[0]
    parent = module.rpartition(".")[0]
    names = module, last_word(module), head_of(module), parent
    places = (f"{record.repository}\0{each}" for each in (record.root, f"{folder}\0{parent}", record.path))
    return tuple(map(name_hash, (*names, *places)))


def merge(parts: Sequence[tuple[Segment, Array]]) -> Segment:
    """One segment from several, each with a mask of the files to keep. Nothing is parsed again."""
    units, sites, site_kept, alias_files, nodes, renumberings = [], [], [], [], [], []
    node_count = unit_count = file_count = 0
    for segment, kept in parts:
        file_numbers = np.where(kept, np.cumsum(kept) - 1 + file_count, -1).astype("<i4")
        sizes = segment.files["nodes"] * kept
        node_shifts = np.cumsum(sizes) - sizes + node_count - segment.first_nodes[:-1]
        unit_kept = kept[segment.units["file"]]
        moved_units, moved_sites = segment.units[unit_kept], segment.sites.copy()
        moved_units["root"] += node_shifts[moved_units["file"]]
        moved_units["file"] = file_numbers[moved_units["file"]]
        moved_sites["node"] += node_shifts[segment.site_files]
        moved_sites["unit"] = (np.cumsum(unit_kept) - 1 + unit_count)[moved_sites["unit"]]
        renumberings.append(file_numbers)
        units.append(moved_units)
        sites.append(moved_sites)
        site_kept.append(kept[segment.site_files])
        alias_files.append(file_numbers[segment.aliases.rows])
        nodes.append(segment.nodes if kept.all() else segment.nodes[np.repeat(kept, segment.files["nodes"])])
        node_count += sizes.sum()
        unit_count += len(moved_units)
        file_count += kept.sum()
    segments = [segment for segment, _ in parts]
    label_ids, first = np.unique(
        np.concatenate([segment.label_ids for segment in segments]), return_index=True
    )
    all_alias_files = np.concatenate(alias_files)
    numbers = np.arange(sum(map(len, sites)))
    order = Postings.joined([segment.uses for segment in segments], numbers, np.concatenate(site_kept))
    model = segments[0].model if len({segment.model for segment in segments}) == 1 else ""
    merged = Segment(
        files=concatenate([segment.files[kept] for segment, kept in parts]),
        texts=pa.concat_arrays([segment.texts.filter(kept) for segment, kept in parts]),
        units=concatenate(units),
        nodes=concatenate(nodes),
        uses=replace(order, rows=concatenate(sites).take(order.rows)),
        aliases=Postings.joined([s.aliases for s in segments], all_alias_files, all_alias_files >= 0),
        label_ids=label_ids,
        labels=pa.concat_arrays([segment.labels for segment in segments]).take(first),
        glossary=Glossary.joined([segment.glossary for segment in segments], renumberings),
        model=model,
        vectors=_merged_vectors(segments, order.rows) if model else segments[0].vectors[:0],
    )
    if all(kept.all() for _, kept in parts):
        return merged
    used = np.isin(label_ids, np.unique(merged.nodes["label"]))  # labels quote the code that was dropped
    return replace(merged, label_ids=label_ids[used], labels=merged.labels.filter(used))


def _merged_vectors(segments: list[Segment], rows: Array) -> Array:
    """`rows` counts through all the segments' sites, of which only the calls have a vector."""
    is_call = np.concatenate([np.arange(len(each.sites)) < each.call_count for each in segments])
    places = (np.cumsum(is_call) - 1)[rows[is_call[rows]]]
    return concatenate([segment.vectors for segment in segments]).take(places)
