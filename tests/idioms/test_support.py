"""Support is what a brute-force matcher counts. It shares only the nodes and the use sites with ours."""

import random
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import networkx as nx
import numpy as np
import programs
import pytest

from idiomary.engine.names.finding import find
from idiomary.engine.queries.search import idioms_of
from idiomary.idioms.patterns import links, matching
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern, PatternNode
from idiomary.idioms.search import sampling
from idiomary.idioms.search.neighbourhoods import explore
from idiomary.idioms.search.search import Search
from idiomary.sast import kinds, slots
from idiomary.sast.graph import UseKind
from idiomary.sast.labels import label_id

QUERIES = [
    "json.load",
    "functools.cache",
    "json.JSONEncoder",
    "json.JSONEncoder.default",
    "os.environ",
    "json.load os.getcwd",
    "json.JSONEncoder json.dump",
    "functools.cache os.getcwd",
    "json.dump os.path.join open",
]


def edges(nodes):
    """Each edge of one file, as (origin, link, slot, target)."""
    kind, slot = nodes["kind"].tolist(), nodes["slot"].tolist()
    parent = (np.arange(len(nodes)) - nodes["parent"]).tolist()
    rings = nx.Graph(enumerate((np.arange(len(nodes)) + nodes["flow"]).tolist()))
    for node in range(len(nodes)):
        for other in nx.node_connected_component(rings, node) - {node}:
            if kind[node] in (kinds.UNIT, kinds.DEFINITION):
                yield node, links.TWIN, 0, other
            elif kind[node] == kinds.BINDING:
                yield node, links.USE, 0, other
            else:
                yield node, links.DEFINITION if kind[other] == kinds.BINDING else links.PEER, 0, other
        if kind[node] == kinds.UNIT:
            continue
        yield parent[node], links.CHILD, slot[node], node
        if slot[node] != slots.BODY:
            yield node, links.PARENT, slot[node], parent[node]
        statement = node
        while slot[statement] != slots.BODY:
            statement = parent[statement]
        if kind[statement] == kinds.UNIT:  # a definition's header stands in no body
            continue
        block = parent[statement]
        if kind[block] != kinds.UNIT:
            yield node, links.ENCLOSING, 0, block
        body = [
            each for each in range(block + 1, len(nodes)) if (parent[each], slot[each]) == (block, slots.BODY)
        ]
        for place, other in enumerate(body):
            if 0 < abs(distance := place - body.index(statement)) <= links.NEARBY_STATEMENTS:
                yield node, links.AFTER if distance > 0 else links.BEFORE, 0, other


class Lead(NamedTuple):
    node: int
    scope: range  # the nodes among which it meets the other APIs
    uses: dict  # (api, node) -> kind, for each use in the file that meets the other APIs
    labels: list
    edges: dict  # origin -> [(link, slot, target)]
    unit_text: str
    repository: str
    path: str


def scopes(graph, used):
    """The units that use every API, and each top-level definition that does though none of its units does."""
    roots = np.flatnonzero(graph.nodes["kind"] == kinds.UNIT).tolist()
    units = list(map(range, roots, [*roots[1:], len(graph.nodes)]))
    groups = [[units[0]]]
    for unit in units[1:]:
        if len(groups) > 1 and graph.span(unit.start)[1] <= graph.span(groups[-1][0].start)[1]:
            groups[-1].append(unit)
        else:
            groups.append([unit])

    def has_all(scope):
        return all(any(node in scope for node in nodes) for nodes in used)

    for group in groups:
        yield from list(filter(has_all, group)) or filter(has_all, [range(group[0].start, group[-1].stop)])


def leads_of(corpus, apis):
    for position, segment in enumerate(corpus.segments):
        for file in range(len(segment.files)):
            graph, used, leaving = segment.graph(file), [], defaultdict(list)
            for rows in (api.sites[position] for api in apis):
                nodes = (segment.sites["node"][rows] - segment.first_nodes[file]).tolist()
                used.append(dict(zip(nodes, segment.kinds_at(rows).tolist(), strict=True)))
            for origin, *edge in edges(graph.nodes):
                leaving[origin].append(tuple(edge))
            scope_of = {node: scope for scope in scopes(graph, used) for node in scope}
            uses = {
                (api, node): each[node] for api, each in enumerate(used) for node in scope_of if node in each
            }
            for node in sorted(node for api, node in uses if api == 0):
                root = max(each for each in range(node + 1) if graph.kind(each) == kinds.UNIT)
                text, labels = "".join(graph.text(root).split()), graph.nodes["label"].tolist()
                place = segment.text("repository", file), segment.text("path", file)
                yield Lead(node, scope_of[node], uses, labels, leaving, text, *place)


def matches(lead, wanted, image=()):
    """Try every node for each of the pattern's in turn."""
    if len(image) == len(wanted):
        return True
    parent, link, slot, label, api, use_kind = wanted[len(image)]
    if link == links.ROOT:
        candidates = lead.scope if image else [lead.node]
    else:
        candidates = [target for *edge, target in lead.edges[image[parent]] if edge == [link, slot]]
    return any(
        matches(lead, wanted, (*image, node))
        for node in candidates
        if node not in image
        and label in (ANY_LABEL, lead.labels[node])
        and (api == NO_API or lead.uses.get((api, node)) == use_kind)
    )


def random_pattern(rng, lead, api_count):
    """Walk from a use of each API. A walk may repeat a node, which only a second such node can match."""
    nodes, missing = [], list(range(api_count))

    def walk(node, parent, link, slot, api, depth):
        number, label = len(nodes), lead.labels[node] if rng.random() < 0.7 else ANY_LABEL
        nodes.append(PatternNode(parent, link, slot, label, api, lead.uses.get((api, node), -1)))
        if api != NO_API:
            missing.remove(api)
        for _ in range(rng.choice([0, 1, 1, 2]) if depth < 5 and len(nodes) < 7 and lead.edges[node] else 0):
            wanted = rng.choice(sorted({edge[0] for edge in lead.edges[node]}))
            link, slot, target = rng.choice([edge for edge in lead.edges[node] if edge[0] == wanted])
            joined = next((each for each in missing if (each, target) in lead.uses), NO_API)
            walk(target, number, link, slot, joined, depth + 1)

    walk(lead.node, -1, links.ROOT, 0, 0, 0)
    while missing:
        roots = [node for api, node in lead.uses if api == missing[0] and node in lead.scope]
        walk(rng.choice(roots), -1, links.ROOT, 0, missing[0], 0)
    return Pattern(tuple(nodes))


def keep_a_memo(monkeypatch):
    """The kernels that choose whether to keep a memo run as plain Python, and always keep one."""

    def leads_in_file(anchors, lead):
        file = anchors.files[lead]
        return int(anchors.files.searchsorted(file, "right")), int(np.diff(anchors.file_starts)[file])

    monkeypatch.setattr(matching, "leads_in_file", leads_in_file)
    monkeypatch.setattr(matching, "is_set", any)
    for name in ("_occurrences", "_images"):
        monkeypatch.setattr(matching, name, getattr(matching, name).py_func)


@pytest.fixture(params=QUERIES)
def case(request, indexed):
    rng = random.Random(request.param)
    first, second = programs.linked_repository(rng), programs.linked_repository(rng)
    corpus = indexed(first=first, second=second | {"copy.py": first["m0.py"]}).corpus()
    uses = find(corpus, request.param)[1]
    return uses, list(leads_of(corpus, uses.apis))


def test_the_patterns_of_examples(case):
    uses, leads = case
    examples = list(islice(Search(uses).examples(), 30))
    assert examples
    for example, idiom in zip(examples, idioms_of(uses, examples), strict=True):
        found = [lead for lead in leads if matches(lead, example.pattern.nodes)]
        assert idiom.support == len({lead.unit_text for lead in found})
        assert idiom.repository_count == len({lead.repository for lead in found})
        assert (idiom.sources[0].repository, idiom.sources[0].path) in {lead[-2:] for lead in found}


def test_any_part_of_a_neighbourhood_matches_where_it_was_found(case):
    uses, _ = case
    neighbourhoods = explore(uses, sample := sampling.draw(uses))
    for row in np.flatnonzero(neighbourhoods.ends > neighbourhoods.starts):
        patterns = [neighbourhoods.pattern(row, [entry]) for entry in range(len(neighbourhoods.tree(row)))]
        found = matching.occurrences(patterns, replace(uses, parts=[uses.parts[sample.parts[row]]]))
        assert found[:, sample.leads[row]].all()


def test_a_later_api_may_be_spelled_in_any_way(indexed):
    uses = find(
        indexed("import json, os\njson.load(os.getcwd())\nos.getcwd()").corpus(), "json.load os.getcwd"
    )[1]
    bare = explore(uses, sampling.draw(uses)).pattern(0, [])
    assert [node.label for node in bare.nodes] == [ANY_LABEL, ANY_LABEL]


def test_random_patterns_with_and_without_a_memo(case, monkeypatch):
    uses, leads = case
    rng = random.Random(0)
    patterns = [random_pattern(rng, rng.choice(leads), len(uses.apis)) for _ in range(300)]
    expected = [[matches(lead, pattern.nodes) for lead in leads] for pattern in patterns]
    counts = set(map(sum, expected))
    assert 0 in counts, "some pattern must fail for want of distinct nodes"
    assert len(counts) > 3
    assert matching.occurrences(patterns, uses).tolist() == expected
    keep_a_memo(monkeypatch)
    assert matching.occurrences(patterns, uses).tolist() == expected
    images = [np.vstack([matching.match(pattern, part) for part in uses.parts]) for pattern in patterns]
    assert [(each[:, 0] >= 0).tolist() for each in images] == expected


def test_the_programs_have_every_kind_of_use_and_of_link(indexed):
    corpus = indexed(programs.linked_repository(random.Random(0))).corpus()
    leads = [lead for query in QUERIES for lead in leads_of(corpus, find(corpus, query)[1].apis)]
    assert {kind for lead in leads for kind in lead.uses.values()} == set(UseKind)
    leaving = {
        link
        for lead in leads
        for node in lead.scope
        for link, _, target in lead.edges[node]
        if target not in lead.scope
    }
    assert leaving == {links.DEFINITION, links.USE, links.PEER, links.TWIN}


def test_apis_meet_in_a_class_only_if_they_do_in_none_of_its_methods(indexed):
    apart = "class A:\n    def f(self):\n        os.getcwd()\n    def g(self):\n        json.load(a)\n"
    together = "    def h(self):\n        json.load(os.getcwd())\n"
    engine = indexed(
        {"apart.py": f"import json, os\n{apart}", "both.py": f"import json, os\n{apart}{together}"}
    )
    (part,) = find(engine.corpus(), "json.load os.getcwd")[1].parts
    assert sorted(part.segment.sites["line"][part.rows].tolist()) == [4, 6, 8, 8]


def test_copies_count_once_but_all_are_listed(indexed):
    source = "import json\ndef read(f):\n    return json.load({0}f)"
    engine = indexed(first=source.format(""), second=source.format(" "))
    answer = engine.search("json.load", method="exact")
    (idiom,) = answer.idioms
    assert (answer.total_uses, answer.total_units, idiom.support, idiom.repository_count) == (2, 1, 1, 2)
    assert [use.repository for use in engine.uses("json.load", idiom=idiom.id).uses] == ["first", "second"]


def test_like_elements_do_not_multiply_the_pattern(indexed):
    """Twelve equal siblings in a pattern would take 12! steps to fail at the site that has eleven."""
    table = "def f{0}():\n    return lexer.words([{1}])\n"
    sites = [table.format(number, "(re.M, x), " * (12 if number else 11)) for number in range(8)]
    idioms = indexed("import lexer, re\n" + "".join(sites)).search("lexer.words", method="exact").idioms
    assert {idiom.support for idiom in idioms} == {8}


def test_a_variable_with_many_reads_is_matched_without_trying_every_combination(indexed):
    corpus = indexed("import math\nmath.cos(x)\n" + "print(x)\n" * 2000).corpus()
    uses = find(corpus, "math.cos")[1]
    local = label_id("local")
    start = [PatternNode.root(0, UseKind.CALL), PatternNode(0, links.CHILD, slots.FIRST, local)]
    peers = [PatternNode(1, links.PEER, 0, local)] * 5
    patterns = [
        Pattern((*start, *peers, PatternNode(6, links.PARENT, slots.FIRST, label_id(call))))
        for call in ("builtins.print(#)", "builtins.len(#)")
    ]
    assert matching.occurrences(patterns, uses).tolist() == [[True], [False]]


def reads_of_a_variable(*calls):
    """A pattern with a further read of the argument for each of `calls`: what it is passed to, or None."""
    local = label_id("local")
    nodes = [PatternNode.root(0, UseKind.CALL), PatternNode(0, links.CHILD, slots.FIRST, local)]
    for call in calls:
        nodes.append(PatternNode(1, links.PEER, 0, local))
        if call is not None:
            label = label_id(f"builtins.{call}(#)") if call else ANY_LABEL
            nodes.append(PatternNode(len(nodes) - 1, links.PARENT, slots.FIRST, label))
    return Pattern(tuple(nodes))


def test_like_siblings_compete_for_nodes_as_brute_force_says(indexed, monkeypatch):
    rng, reads = random.Random(0), ["print(x)", "len(x)", "x.a", "print(x, x)", "math.cos(x)"]
    bodies = ["; ".join(["math.cos(x)", *rng.choices(reads, k=rng.randrange(6))]) for _ in range(25)]
    corpus = indexed("import math\n" + "".join(f"def f(x): {body}\n" for body in bodies)).corpus()
    uses = find(corpus, "math.cos")[1]
    leads, calls = list(leads_of(corpus, uses.apis)), [None, None, "", "print", "len"]
    patterns = [reads_of_a_variable(*rng.choices(calls, k=rng.randint(2, 5))) for _ in range(100)]
    expected = [[matches(lead, pattern.nodes) for lead in leads] for pattern in patterns]
    assert len(set(map(sum, expected))) > 10
    assert matching.occurrences(patterns, uses).tolist() == expected
    keep_a_memo(monkeypatch)
    assert matching.occurrences(patterns, uses).tolist() == expected


def test_like_siblings_are_not_tried_in_every_order(indexed):
    uses = find(
        indexed("import math\nmath.cos(x)\n" + "print(x)\n" * 20 + "len(x)\n" * 2).corpus(), "math.cos"
    )[1]
    enough, too_many = [None] * 19 + ["print", "len", "len"], [None] * 20 + ["print", "len", "len"]
    cases = enough, too_many, too_many[::-1], [None] * 18 + ["len"] * 3
    found = matching.occurrences([reads_of_a_variable(*calls) for calls in cases], uses)
    assert found.tolist() == [[True], [False], [False], [False]]
