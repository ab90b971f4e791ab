"""Which keywords calls pass. A keyword is a child of its call, and its value is its own first child.

The fields of an object that is written as an argument count too, as in `fetch(url, { method })`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from idiomary import deadlines
from idiomary.engine.names.parsing import Keyword
from idiomary.sast import kinds
from idiomary.sast.graph import Array
from idiomary.sast.labels import LONG_LITERAL, label_id
from idiomary.sast.references import BUILTINS, root
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.sharding.steps import on_owner
from idiomary.store.words import Sites

KEYWORD_SUFFIX = "=#"  # follows the name in a keyword's label

_MANY_ARGUMENTS = 128


def calls_among(segment: Segment, rows: Array) -> Array:
    return np.asarray(rows[rows < segment.call_count])


@on_owner
def keyword_nodes(segment: Segment, calls: Array) -> Array:
    """Of some calls, given as rows in node order."""
    nodes = segment.nodes
    found = np.concatenate(list(_children(nodes, segment.sites["node"][calls])))
    is_keyword = nodes["kind"][found] == kinds.KEYWORD
    fields = np.concatenate(list(_children(nodes, np.sort(found[~is_keyword]))))
    return np.concatenate([found[is_keyword], fields[nodes["kind"][fields] == kinds.KEYWORD]])


def passing(corpus: Corpus, sites: Sites, keywords: Sequence[Keyword]) -> Sites:
    """The calls that pass all these keywords. With no keyword, every use passes."""
    for keyword in keywords:
        values = _labels_of(corpus.unfiltered, keyword.value)
        sites = [
            _passing(segment, calls_among(segment, rows), keyword, values) if len(rows) else rows
            for segment, rows in zip(corpus.segments, sites, strict=True)
        ]
    return sites


@on_owner
def _passing(segment: Segment, calls: Array, keyword: Keyword, values: list[int]) -> Array:
    deadlines.check()
    nodes, found = segment.nodes, keyword_nodes(segment, calls)
    found = found[nodes["label"][found] == label_id(keyword.name + KEYWORD_SUFFIX)]
    if keyword.value:
        found = np.sort(found[found + 1 < len(nodes)])
        given = nodes.take(found + 1)
        is_equal = np.isin(given["label"], values) & np.isin(given["kind"], (kinds.LITERAL, kinds.NAME))
        # The label of a variable or of a long literal does not say which it is, so the source is read.
        is_long = given["label"] == label_id(LONG_LITERAL)
        is_unsure = ~is_equal & (is_long | np.isin(given["kind"], (kinds.VARIABLE, kinds.ATTRIBUTE)))
        written = _texts(segment, found[is_unsure] + 1)
        is_equal[is_unsure] = [_unquoted(text) == _unquoted(keyword.value) for text in written]
        found = found[is_equal]
    owners = found - nodes["parent"][found]
    owners -= np.where(nodes["kind"][owners] == kinds.COLLECTION, nodes["parent"][owners], 0)
    return np.asarray(calls[np.isin(segment.sites["node"][calls], owners)])


def _labels_of(corpus: Corpus, value: str) -> list[int]:
    """A name is labelled in full, so `np.float32` is also found where it is written `numpy.float32`."""
    head = root(value)
    meanings = {*corpus.aliases(head, "="), corpus.language.conventions.usual_aliases.get(head, head)}
    labels = {_unquoted(value), BUILTINS + value, *(meaning + value[len(head) :] for meaning in meanings)}
    return [label_id(label) for label in labels - {LONG_LITERAL}]


def _unquoted(text: str) -> str:
    """A string as labels write it, whichever quotes it had. Other text stays as it is."""
    string = re.fullmatch(r"""([a-zA-Z]*)(["'])(.*)\2""", text, re.DOTALL)
    if not string:
        return text
    return f'b"{string[3]}"' if "b" in string[1].lower() else f'"{string[3]}"'


def _texts(segment: Segment, nodes: Array) -> Iterator[str]:
    files = segment.first_nodes.searchsorted(nodes, "right") - 1
    for file, pairs in groupby(zip(files.tolist(), nodes.tolist(), strict=True), key=lambda pair: pair[0]):
        deadlines.check()
        graph = segment.graph(file)
        yield from (graph.text(node - int(segment.first_nodes[file])) for _, node in pairs)


def _children(nodes: Array, calls: Array) -> Iterator[Array]:
    """Keywords and collections. All lists are read side by side, and one scan finishes the very long ones."""
    children = calls[calls + 1 < len(nodes)] + 1
    children = children[nodes["parent"][children] == 1]
    for _ in range(_MANY_ARGUMENTS):
        records = nodes.take(children)
        yield children[(records["kind"] == kinds.KEYWORD) | (records["kind"] == kinds.COLLECTION)]
        children = (children + records["sibling"])[records["sibling"] > 0]
        if not len(children):
            return
    unfinished = children - nodes["parent"][children]  # in node order, as the calls are
    keywords = np.flatnonzero(nodes["kind"] == kinds.KEYWORD)
    owners = keywords - nodes["parent"][keywords]
    nearest = np.minimum(unfinished.searchsorted(owners), len(children) - 1)
    yield keywords[(unfinished[nearest] == owners) & (keywords >= children[nearest])]
