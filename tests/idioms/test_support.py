"""Support is what a brute-force matcher counts. That matcher shares nothing with ours but the node arrays."""

import random
from collections import defaultdict
from itertools import islice

import networkx as nx
import programs
import pytest
from networkx.algorithms.isomorphism import DiGraphMatcher

from idiomary.engine.names.readings import Names
from idiomary.engine.queries.search import idioms_of
from idiomary.idioms.patterns import links, matching
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern, Step
from idiomary.idioms.search.search import Search
from idiomary.idioms.uses import find_uses
from idiomary.sast import kinds, slots
from idiomary.sast.labels import label_id

QUERIES = [["json.load"], ["json.load", "os.getcwd"], ["json.dump", "os.path.join", "open"]]


def edges(nodes, members):
    """Each edge of one unit, as (origin, target, link, slot)."""
    kind, slot = nodes["kind"].tolist(), nodes["slot"].tolist()
    parent = {node: node - int(nodes["parent"][node]) for node in members}
    rings = nx.Graph([(node, node + int(nodes["flow"][node])) for node in members])
    for node in members[1:]:
        yield parent[node], node, links.CHILD, slot[node]
        if slot[node] != slots.BODY:
            yield node, parent[node], links.PARENT, slot[node]
        for other in nx.node_connected_component(rings, node) - {node}:
            if kind[node] == kinds.BINDING:
                yield node, other, links.USE, 0
            else:
                yield node, other, links.DEFINITION if kind[other] == kinds.BINDING else links.PEER, 0
        statement = node
        while slot[statement] != slots.BODY:
            statement = parent[statement]
        block = parent[statement]
        if kind[block] != kinds.UNIT:
            yield node, block, links.ENCLOSING, 0
        body = [other for other in members[1:] if parent[other] == block and slot[other] == slots.BODY]
        for place, other in enumerate(body):
            if 0 < abs(distance := place - body.index(statement)) <= links.NEARBY_STATEMENTS:
                yield node, other, links.AFTER if distance > 0 else links.BEFORE, 0


def unit_graphs(corpus, apis):
    """Each unit's repository, text and graph, whose nodes know which of the APIs they call."""
    for position, segment in enumerate(corpus.segments):
        calls = [set(segment.sites["node"][api.sites[position]].tolist()) for api in apis]
        for file in range(len(segment.files)):
            source, first = segment.graph(file), int(segment.first_nodes[file])
            roots = [node for node in range(len(source.nodes)) if source.kind(node) == kinds.UNIT]
            for start, end in zip(roots, [*roots[1:], len(source.nodes)], strict=True):
                graph, roles = nx.DiGraph(), defaultdict(set)
                for node in range(start, end):
                    called = {api for api, nodes in enumerate(calls) if first + node in nodes}
                    graph.add_node(node, label=source.label(node), apis=called)
                for origin, target, *role in edges(source.nodes, range(start, end)):
                    roles[origin, target].add(tuple(role))
                graph.add_edges_from((*ends, {"roles": found}) for ends, found in roles.items())
                if all(any(api in called for _, called in graph.nodes("apis")) for api in range(len(apis))):
                    yield segment.text("repository", file), "".join(source.text(start).split()), graph


def contains(graph, pattern):
    wanted = nx.DiGraph()
    for number, step in enumerate(pattern.steps):
        wanted.add_node(number, step=step)
        if step.link != links.ROOT:
            wanted.add_edge(step.parent, number, role=(step.link, step.slot))
    return DiGraphMatcher(
        graph,
        wanted,
        lambda node, want: (
            want["step"].label in (ANY_LABEL, node["label"]) and want["step"].api in (NO_API, *node["apis"])
        ),
        lambda edge, want: want["role"] in edge["roles"],
    ).subgraph_is_monomorphic()


def support(units, pattern):
    found = [(repository, content) for repository, content, graph in units if contains(graph, pattern)]
    return len({content for _, content in found}), len({repository for repository, _ in found})


def random_pattern(rng, graph, api_count):
    """Walk from a call of each API. A walk may repeat a node, which only a second such node can match."""
    steps = []

    def walk(node, parent, role, api, depth):
        number = len(steps)
        label = graph.nodes[node]["label"] if rng.random() < 0.8 else ANY_LABEL
        steps.append(Step(parent, *role, label, api))
        for _ in range(rng.randint(0, 2) if depth < 2 and len(steps) < 6 and graph[node] else 0):
            target = rng.choice(list(graph[node]))
            walk(target, number, rng.choice(sorted(graph[node][target]["roles"])), NO_API, depth + 1)

    for api in range(api_count):
        calls = [node for node, called in graph.nodes("apis") if api in called]
        walk(rng.choice(calls), -1, (links.ROOT, 0), api, 0)
    return Pattern(tuple(steps))


@pytest.fixture(params=QUERIES, ids=" ".join)
def case(request, indexed):
    rng = random.Random(len(request.param))
    first, second = programs.repository(rng), programs.repository(rng)
    corpus = indexed(first=first, second=second | {"copy.py": first["m0.py"]}).corpus()
    apis = [Names(corpus).interpret(name)[0] for name in request.param]
    return find_uses(corpus, apis), list(unit_graphs(corpus, apis)), len(apis)


def test_mined_patterns(case):
    uses, units, _ = case
    mined = list(islice(Search(uses).examples(), 10))
    assert mined
    for example, idiom in zip(mined, idioms_of(uses, mined), strict=True):
        assert (idiom.support, idiom.repository_count) == support(units, example.pattern)
        assert idiom.support > 0


def test_random_patterns(case):
    uses, units, api_count = case
    rng = random.Random(0)
    patterns = [random_pattern(rng, rng.choice(units)[2], api_count) for _ in range(80)]
    expected = [support(units, pattern) for pattern in patterns]
    found = matching.occurrences(patterns, uses)
    groups = uses.originals, uses.repositories
    assert [tuple(matching.count_distinct(by, each) for by in groups) for each in found] == expected
    assert (0, 0) in expected, "some pattern must fail for want of distinct nodes"
    assert len(set(expected)) > 4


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
    uses = find_uses(corpus, [Names(corpus).interpret("math.cos")[0]])
    local = label_id("local")
    start = [Step(-1, links.ROOT, 0, ANY_LABEL, 0), Step(0, links.CHILD, slots.FIRST, local, NO_API)]
    peers = [Step(1, links.PEER, 0, local, NO_API)] * 5
    patterns = [
        Pattern((*start, *peers, Step(6, links.PARENT, slots.FIRST, label_id(call), NO_API)))
        for call in ("builtins.print(#)", "builtins.len(#)")
    ]
    assert matching.occurrences(patterns, uses).tolist() == [[True], [False]]
