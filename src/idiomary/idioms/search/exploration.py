"""The kernel that walks outwards from a use as the roles allow, and the entries that it records."""

import numpy as np

from idiomary.compiled import inlined, kernel, subroutine, wide
from idiomary.idioms.examples import structure
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.options import anchor_at, next_anchor
from idiomary.idioms.patterns.pattern import NO_API
from idiomary.idioms.search import roles
from idiomary.idioms.search.importance import Roles, importance_of
from idiomary.idioms.uses import Anchors
from idiomary.sast import kinds, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

MAX_ENTRIES = 160
_ROOM_PER_API = 12  # entries, kept free for each queried API that is still to be found
_MAX_FANOUT, _MAX_MEMBERS, _MAX_STATEMENTS = 16, 32, 6
_MAX_DEPTH = 10
_JOIN_IMPORTANCE = 3.0  # of the way in which one queried API leads to another
_MARKS = 1024
_NIL = label_id("nil")

ENTRY = np.dtype(
    [
        ("path", "<u8"),  # a hash of the edges and labels that lead here from a queried API
        ("subject", "<u8"),  # a hash of its topic
        ("feature", "<i4"),  # `path`, numbered within the sample
        ("topic", "<i4"),  # `subject`, likewise
        ("importance", "<f4"),
        ("value", "<f4"),  # its importance, as far as the other uses bear it out
        ("node", "<i4"),
        ("statement", "<i4"),
        ("label", "<u4"),
        ("member", "<u4"),  # the label of the class's member that it lies in
        ("parent", "<i2"),
        ("link", "u1"),
        ("slot", "u1"),
        ("kind", "u1"),
        ("role", "u1"),
        ("depth", "u1"),  # in edges from a queried API
        ("phase", "u1"),  # the next in which it is to be expanded
        ("api", "i1"),  # the queried API that this node uses, if any
        ("use_kind", "i1"),  # and how
        ("origin", "<i2"),  # the entry of the API at which its path begins
        ("shown", "?"),  # whether the use's story includes it
    ],
    align=True,
)


@kernel
def explore_all(
    nodes: Array, anchors: Anchors, leads: Array, table: Roles, entries: Array, start: int, ends: Array
) -> None:
    """Write each use's entries after those of the one before, and where they end."""
    marks = np.full(_MARKS, NONE, np.int32)
    for index in range(len(leads)):
        start += _explore(nodes, anchors, leads[index], table, entries[start : start + MAX_ENTRIES], marks)
        ends[index] = start


@subroutine
def _explore(nodes: Array, anchors: Anchors, lead: int, table: Roles, tree: Array, marks: Array) -> int:
    """Breadth first, one phase after another. Returns 0 unless each API has a use of its own."""
    api_count = len(anchors.starts) - 1
    size = wide(0)
    for api in range(api_count):
        if _has_api(tree, size, api):
            continue
        root = wide(anchors.nodes[lead]) if api == 0 else next_anchor(anchors, api, lead, wide(NONE))
        while root != NONE and _holds(tree, size, root):
            root = next_anchor(anchors, api, lead, root)
        if root == NONE:
            return 0
        _enter(nodes, table, tree, size, root, wide(NONE), wide(links.ROOT), wide(0), wide(roles.API))
        _anchor(tree, size, api, wide(anchors.kinds[anchor_at(anchors, api, root)]))
        marks[root % _MARKS] = lead
        first, size, room = size, size + 1, MAX_ENTRIES - _ROOM_PER_API * (api_count - 1 - api)
        for phase in range(roles.PHASES):
            index = first
            while index < size:
                while tree[index]["phase"] <= phase:
                    size = _expand(nodes, anchors, lead, table, tree[:room], size, index, marks)
                    tree[index]["phase"] += 1
                index += 1
    return size


@inlined
def _expand(
    nodes: Array, anchors: Anchors, lead: int, table: Roles, tree: Array, size: int, index: int, marks: Array
) -> int:
    entry = tree[index]
    origin, open_links = wide(entry["node"]), table.links[entry["phase"], entry["role"]]
    is_defined = entry["role"] == roles.DEFINED
    for link in range(links.COUNT if open_links and entry["depth"] < _MAX_DEPTH else 0):
        node, statements = wide(NONE), 0
        for _ in range((_MAX_MEMBERS if is_defined else _MAX_FANOUT) if open_links >> link & 1 else 0):
            node = links.follow(nodes, origin, link, node)
            if node == NONE or size >= len(tree):
                break
            slot, shape = links.slot_of(nodes, origin, link, node), roles.shape_of(nodes[node])
            role = wide(table.next_role[entry["phase"], entry["role"], link, slot, shape])
            if role == roles.NO_ROLE or _is_beside_the_point(nodes, table, entry, node, role):
                continue
            if link == links.CHILD and slot == slots.BODY and not is_defined:
                statements += 1
            # A mark says cheaply that most nodes are new.
            if statements > _MAX_STATEMENTS or (marks[node % _MARKS] == lead and _holds(tree, size, node)):
                continue
            marks[node % _MARKS] = lead
            _enter(nodes, table, tree, size, node, index, link, slot, role)
            is_in_bounds = anchors.bounds[lead, 0] <= node < anchors.bounds[lead, 1]  # as a root must be
            for api in range(1, len(anchors.starts) - 1 if is_in_bounds else 1):
                position = anchor_at(anchors, api, node)
                if position != NONE and not _has_api(tree, size, api):
                    _anchor(tree, size, api, wide(anchors.kinds[position]))
                    break
            size += 1
    return size


@inlined
def _is_beside_the_point(nodes: Array, table: Roles, entry: Array, node: int, role: int) -> bool:
    """The keywords of another call that is an argument, and what is done with an error."""
    if role == roles.KEYWORD:
        return bool(entry["role"] == roles.ARGUMENT and entry["kind"] != kinds.COLLECTION)
    if role in (roles.TARGET, roles.LATER_TARGET):
        return table.returns_errors and _is_error(nodes, node)
    if role not in (roles.READ, roles.LATER_READ):
        return False
    statement = links.statement_of(nodes, node)
    is_tested = structure.is_error_check(nodes, statement) and nodes[node - 1]["kind"] == kinds.OPERATOR
    return is_tested or structure.is_error_check(nodes, structure.holder_of(nodes, statement))


@subroutine
def _is_error(nodes: Array, target: int) -> bool:
    """The graph keeps no names: `err` is known as the last of several results, or by a test against `nil`."""
    if nodes[target]["length"] != len("err") or nodes[target]["sibling"]:
        return False
    read = target + nodes[target]["flow"]
    is_tested = nodes[read]["sibling"] == 1 and nodes[read + 1]["label"] == _NIL
    is_compared = is_tested and nodes[read - 1]["kind"] == kinds.OPERATOR
    return bool(is_compared or nodes[target - 1]["kind"] == kinds.BINDING)


@inlined
def _enter(
    nodes: Array,
    table: Roles,
    tree: Array,
    index: int,
    node: int,
    parent: int,
    link: int,
    slot: int,
    role: int,
) -> None:
    entry, record, above = tree[index], nodes[node], tree[max(parent, 0)]
    entry["node"], entry["label"], entry["kind"] = node, record["label"], record["kind"]
    entry["parent"], entry["link"], entry["slot"], entry["role"] = parent, link, slot, role
    entry["api"], entry["use_kind"], entry["phase"], entry["shown"] = NO_API, NONE, 0, False
    stays = link <= links.PARENT and slot > slots.CLAUSE  # within one statement, which may be very deep
    entry["statement"] = above["statement"] if stays else links.statement_of(nodes, node)
    if parent == NONE:
        return
    entry["depth"], entry["origin"] = above["depth"] + 1, above["origin"]
    entry["member"] = record["label"] if role == roles.MEMBER else above["member"]
    api = tree[entry["origin"]]
    start = _mix(np.uint64(api["api"] + 1), np.uint64(api["use_kind"]))
    edge = np.uint64(record["label"] << 16 | link << 8 | slot)
    entry["path"] = _mix(start if entry["depth"] == 1 else above["path"], edge)
    family = table.family[role]
    if role == roles.ARGUMENT and record["kind"] == kinds.CALL:  # an input, whether or not it gets a name
        family = np.uint8(roles.GOES_IN)
    context = _mix(start + np.uint64(family), np.uint64(above["member"]))
    entry["subject"] = entry["path"] if family == roles.BY_PATH else _mix(context, np.uint64(record["label"]))
    is_repeat = record["label"] == api["label"]  # a second use of the API teaches nothing
    entry["importance"] = 0.0 if is_repeat else importance_of(table, role, record)


@subroutine
def _anchor(tree: Array, index: int, api: int, use_kind: int) -> None:
    """Make an entry the start of new paths. If others lead to it, that way is a topic."""
    entry = tree[index]
    entry["api"], entry["use_kind"], entry["role"] = api, use_kind, roles.API
    entry["depth"], entry["origin"], entry["member"] = 0, index, 0
    own = _mix(np.uint64(api), np.uint64(use_kind))
    if entry["parent"] == NONE:
        entry["path"], entry["importance"] = own, 0.0
    else:  # its label is left out, since the API may be spelled in several ways
        edge = np.uint64(entry["link"] << 8 | entry["slot"])
        entry["path"], entry["importance"] = _mix(tree[entry["parent"]]["path"] + own, edge), _JOIN_IMPORTANCE
    entry["subject"] = entry["path"]


@subroutine
def _holds(tree: Array, size: int, node: int) -> bool:
    for index in range(size):  # noqa: SIM110
        if tree[index]["node"] == node:
            return True
    return False


@subroutine
def _has_api(tree: Array, size: int, api: int) -> bool:
    for index in range(size):  # noqa: SIM110
        if tree[index]["api"] == api:
            return True
    return False


@subroutine
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    mixed = (state * np.uint64(0x9E3779B97F4A7C15) ^ value) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed ^ mixed >> np.uint64(29)
