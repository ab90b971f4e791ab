"""The kernel that walks outwards from a use, by shortest paths, and the entries that it records."""

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.options import calls_api, next_anchor
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API
from idiomary.idioms.search import salience
from idiomary.idioms.search.salience import MAX_DISTANCE, Worth
from idiomary.idioms.uses import Anchors
from idiomary.neural.forest import MAX_DEPTH
from idiomary.sast import kinds, slots
from idiomary.sast.graph import Array, label_id

MAX_ENTRIES = 96
_MAX_QUEUED = 320
_MAX_FANOUT = 12
_MAX_BODY = 3
_WITH, _RETURN = label_id("with #:"), label_id("return #")
_MAX_EXTENT = 200
FILLS = links.ROOT + 1  # not an edge: the entry gives a label to the hole that is its parent

ENTRY = np.dtype(
    [
        ("path", "<u8"),  # a hash of the edges and labels that lead here
        ("subject", "<u8"),  # the same for any queried API; for a call, only what it calls
        ("feature", "<i4"),  # `path`, numbered within the sample
        ("topic", "<i4"),  # `subject` and `origin`, numbered when the evidence is weighed
        ("worth", "<f4"),
        ("credit", "<f4"),  # its worth, times the trust that it recurs in code not yet seen
        ("oddity", "<f4"),  # its worth, times how much more often its topic comes by other paths
        ("node", "<i4"),
        ("label", "<u4"),
        ("statement", "<i4"),
        ("block", "<i4"),  # the statement's parent
        ("extent", "<i4"),  # the statement's nodes, without any body
        ("returns", "?"),  # whether the statement is a `return`
        ("parent", "<i2"),
        ("link", "u1"),
        ("slot", "u1"),
        ("distance", "u1"),
        ("depth", "u1"),  # in edges
        ("api", "i1"),  # the queried API that this node calls, if it is an anchor
        ("origin", "i1"),  # the queried API at which its path begins
    ],
    align=True,
)


@kernel
def explore_all(
    nodes: Array, anchors: Anchors, leads: Array, rows: Array, worth: Worth, entries: Array, sizes: Array
) -> None:
    queue = np.zeros(_MAX_QUEUED, ENTRY)
    for index in range(len(leads)):
        sizes[rows[index]] = _explore(nodes, anchors, leads[index], worth, entries[rows[index]], queue)


@subroutine
def _explore(nodes: Array, anchors: Anchors, lead: int, worth: Worth, entries: Array, queue: Array) -> int:
    """Dijkstra's algorithm. Distances are small integers, so the queue is swept once for each."""
    api_count = len(anchors.starts) - 1
    size = placed = 0  # `placed` has a bit for each API
    for root_api in range(api_count):
        if placed >> root_api & 1:
            continue
        root = (
            wide(anchors.nodes[lead]) if root_api == 0 else next_anchor(anchors, root_api, lead, wide(NONE))
        )
        while root != NONE and _holds(entries, size, root):
            root = next_anchor(anchors, root_api, lead, root)
        if root == NONE:
            return 0
        queued = _enqueue(queue, wide(0), root, wide(NONE), wide(links.ROOT), wide(0), wide(0))
        position = distance = 0
        while distance <= MAX_DISTANCE:
            if position == queued:
                position, distance = 0, distance + 1
                continue
            candidate = queue[position]
            position += 1
            # Each API still to come keeps room for itself and its arguments.
            room = size < MAX_ENTRIES - 2 - 4 * (api_count - 1 - root_api) or candidate["link"] == links.ROOT
            if (
                candidate["distance"] != distance
                or not room
                or _holds(entries, size, wide(candidate["node"]))
            ):
                continue
            api = root_api if candidate["link"] == links.ROOT else NO_API
            if api == NO_API and nodes[candidate["node"]]["kind"] == kinds.CALL:
                for other in range(api_count):
                    if not placed >> other & 1 and calls_api(anchors, other, wide(candidate["node"])):
                        api = other
            size = _enter(nodes, worth, entries, size, candidate, api)
            if api != NO_API:
                placed |= 1 << api
                position = distance = 0
            if size:
                queued = _expand(nodes, entries, size - 1, queue, queued)
    return size


@subroutine
def towards_anchor(tree: Array, index: int) -> int:
    """An entry's parent, or NONE where its path begins."""
    parent = wide(tree[index]["parent"])
    return NONE if parent == NONE or tree[parent]["api"] != NO_API else parent


@subroutine
def _holds(entries: Array, size: int, node: int) -> bool:
    for index in range(size):  # noqa: SIM110
        if entries[index]["node"] == node:
            return True
    return False


@subroutine
def _enqueue(queue: Array, queued: int, node: int, parent: int, link: int, slot: int, distance: int) -> int:
    if queued == _MAX_QUEUED:
        return queued
    candidate = queue[queued]
    candidate["node"], candidate["parent"], candidate["distance"] = node, parent, distance
    candidate["link"], candidate["slot"] = link, slot
    return queued + 1


@subroutine
def _enter(nodes: Array, worth: Worth, entries: Array, size: int, candidate: Array, api: int) -> int:
    """Add a node. An argument of an API gets two entries: a hole, then the label that fills it."""
    node = nodes[candidate["node"]]
    entries[size] = candidate
    entry = entries[size]
    entry["api"] = api
    entry["depth"] = entries[entry["parent"]]["depth"] + 1 if api == NO_API else 0
    statement = entry["statement"] = links.statement_of(nodes, wide(candidate["node"]))
    entry["returns"] = nodes[statement]["label"] == _RETURN
    entry["block"] = statement - nodes[statement]["parent"]
    end = statement + 1
    if entry["parent"] != NONE and entries[entry["parent"]]["statement"] == statement:
        end = statement + entries[entry["parent"]]["extent"]
    while end < min(len(nodes), statement + _MAX_EXTENT) and nodes[end]["slot"] > slots.CLAUSE:
        end += 1
    entry["extent"] = end - statement
    if api != NO_API:
        entry["label"] = ANY_LABEL
        entry["worth"] = (
            0
            if entry["link"] == links.ROOT
            else salience.CONNECTION_WORTH * 0.5 ** (entry["distance"] / salience.HALVING_DISTANCE)
        )
    else:
        if (
            entry["link"] == links.CHILD
            and entry["slot"] >= slots.FIRST
            and entries[entry["parent"]]["api"] != NO_API
        ):
            entry["label"], entry["worth"] = ANY_LABEL, salience.ARGUMENT_WORTH
            _set_path(entries, size)
            entries[size + 1] = entry
            size += 1
            entry = entries[size]
            entry["parent"], entry["link"] = size - 1, FILLS
        entry["label"] = node["label"]
        fading = 0.5 ** (entry["distance"] / salience.HALVING_DISTANCE)
        entry["worth"] = fading * salience.worth_of(worth, node["kind"], node["label"])
        if (
            entry["link"] == links.ENCLOSING and node["label"] != _WITH
        ):  # nearly all code is in some loop or branch
            entry["worth"] = 0
    _set_path(entries, size)
    if node["kind"] == kinds.CALL and entry["link"] != links.ROOT:
        callee = entry["label"] if api == NO_API else np.uint32(api)
        entry["subject"] = np.uint64(callee << 1 | (entry["distance"] > salience.NEAR))
        for index in range(size):
            if entries[index]["subject"] == entry["subject"] and entries[index]["origin"] == entry["origin"]:
                entry["worth"] = 0  # the same call again teaches nothing
    if api != NO_API:
        entry["distance"] = 0
    return size + 1


@subroutine
def _set_path(entries: Array, index: int) -> None:
    entry = entries[index]
    parent = entries[max(entry["parent"], 0)]
    continues = towards_anchor(entries, index) != NONE
    entry["origin"] = (
        entry["api"] if entry["parent"] == NONE else parent["origin"] if continues else parent["api"]
    )
    edge = np.uint64(entry["label"] << 24 | entry["link"] << 16 | entry["slot"] << 8 | entry["api"] + 1)
    entry["path"] = _mix(parent["path"] if continues else np.uint64(entry["origin"]), edge)
    entry["subject"] = _mix(parent["subject"] if continues else np.uint64(0), edge)


@subroutine
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    mixed = (state * np.uint64(0x9E3779B97F4A7C15) ^ value) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed ^ mixed >> np.uint64(29)


@subroutine
def _expand(nodes: Array, entries: Array, index: int, queue: Array, queued: int) -> int:
    entry = entries[index]
    origin = wide(entry["node"])
    arrival = links.CHILD if entry["link"] == FILLS else entry["link"]
    if nodes[origin]["label"] == nodes[entries[0]["node"]]["label"] and _is_aside(entries, index):
        entry["worth"] = 0  # a second call of the API teaches nothing
        return queued
    for link in range(links.COUNT if entry["depth"] < MAX_DEPTH else 0):
        kind, is_anchor = nodes[origin]["kind"], entry["api"] != NO_API
        if (
            entry["distance"]
            + salience.length(kind, arrival, entry["slot"], is_anchor, link, wide(slots.VALUE))
            > MAX_DISTANCE
        ):
            continue
        target, statements = wide(NONE), 0
        for _ in range(_MAX_FANOUT):
            target = links.follow(nodes, origin, link, target)
            if target == NONE:
                break
            slot = links.slot_of(nodes, origin, link, target)
            statements += link == links.CHILD and slot == slots.BODY
            distance = entry["distance"] + salience.length(
                kind, arrival, entry["slot"], is_anchor, link, slot
            )
            crowded = slot == slots.BODY and statements > _MAX_BODY
            if distance <= MAX_DISTANCE and not crowded:
                queued = _enqueue(queue, queued, target, index, link, slot, distance)
    return queued


@subroutine
def _is_aside(entries: Array, index: int) -> bool:
    """Whether an entry lies beside the API, in another statement that its value neither feeds nor needs."""
    while entries[index]["api"] == NO_API:
        if entries[index]["link"] in (links.PEER, links.AFTER, links.BEFORE):
            return True
        index = entries[index]["parent"]
    return False
