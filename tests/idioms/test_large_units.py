"""Generated code, with thousands of calls or reads, gets exact answers for work that grows as it does."""

import ast
import random

import numba
import numpy as np
import programs
import pytest

from benchmarks.generated import SHAPES
from idiomary.engine.names.finding import find
from idiomary.idioms.guided import guide
from idiomary.idioms.guided.unfolding import MAX_PATHS, unfold_sites
from idiomary.idioms.patterns import links, matching, options
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern, PatternNode
from idiomary.idioms.search.search import Search
from idiomary.neural.model import SHIPPED, Model
from idiomary.sast import slots
from idiomary.sast.graph import UseKind
from idiomary.sast.labels import label_id

LOCAL, ABSENT = label_id("local"), label_id("absent(#)")
ANCHOR = PatternNode.root(0, UseKind.CALL)
match_lead = numba.njit(matching._match)


def long_function(rng):
    blocks = (programs.block(rng) for _ in range(140))
    table = ", ".join(programs.expression(rng) for _ in range(60))
    return "import json, os\ndef f(a, b):\n" + "\n".join(blocks) + f"\n    return [{table}]\n"


def reached(nodes, origin, link):
    node = links.NONE
    while (node := links.follow(nodes, origin, link, node)) != links.NONE:
        yield node, links.slot_of(nodes, origin, link, node)


def walked(rng, part, api_count):
    """A pattern from a random walk. It may visit a node twice, and so need not match where it was made."""
    nodes, steps = part.segment.nodes, []

    def walk(node, parent, link, slot, api, depth):
        number, is_labelled = len(steps), api == NO_API and rng.random() < 0.6
        label = int(nodes["label"][node]) if is_labelled else ANY_LABEL
        steps.append(PatternNode(parent, link, slot, label, api, UseKind.CALL))
        for _ in range(rng.choice([1, 1, 2]) if depth < 4 and len(steps) < 6 else 0):
            ends = {link: found for link in range(links.COUNT) if (found := [*reached(nodes, node, link)])}
            link = rng.choice(list(ends))
            target, slot = rng.choice(ends[link])
            walk(target, number, link, slot, NO_API, depth + 1)

    for api in range(api_count):
        walk(int(rng.choice(part.segment.sites["node"][part.rows_of(api)])), -1, links.ROOT, 0, api, 0)
    return Pattern(tuple(steps))


@pytest.mark.parametrize("query", ["json.load", "json.dump os.getcwd"])
def test_a_memo_changes_no_match(indexed, query):
    rng = random.Random(len(query))
    _, uses = find(indexed({"a.py": long_function(rng), "b.py": long_function(rng)}).corpus(), query)
    (part,) = uses.parts
    assert np.diff(part.anchors.bounds).min() > options.LARGE_UNIT
    patterns = [walked(rng, part, len(uses.apis)) for _ in range(400)]
    no_memo, stop, leads = np.zeros((0, 0), np.int32), np.zeros(1, np.uint8), range(len(part.leads))
    image, scratch = np.zeros(64, int), np.zeros((2, 64), int)
    expected = [
        [
            match_lead(part.segment.nodes, each.array, part.anchors, lead, no_memo, image, scratch, stop)
            for lead in leads
        ]
        for each in patterns
    ]
    assert 100 < np.any(expected, axis=1).sum() < 400
    assert matching.occurrences(patterns, uses).tolist() == expected
    assert [(matching.match(each, part)[:, 0] >= 0).tolist() for each in patterns] == expected


def chain(*edges):
    return [PatternNode(parent, *edge) for parent, edge in enumerate(edges)]


ARGUMENT = (links.CHILD, slots.FIRST, LOCAL)
IN_LIST = (links.PARENT, slots.ELEMENT, ANY_LABEL)


@pytest.mark.parametrize(
    ("shape", "steps"),
    [
        ("list", chain(IN_LIST, (links.CHILD, slots.ELEMENT, ABSENT))),
        ("list", chain(IN_LIST, (links.CHILD, slots.ELEMENT, ANY_LABEL), (links.CHILD, slots.FIRST, ABSENT))),
        ("reads", chain(ARGUMENT, (links.PEER, 0, LOCAL), (links.PARENT, slots.FIRST, ABSENT))),
        ("reads", chain(ARGUMENT, (links.DEFINITION, 0, ANY_LABEL), (links.USE, 0, ABSENT))),
        ("reads", [ANCHOR, PatternNode(1, links.CHILD, slots.FIRST, ABSENT)]),
        *(
            (shape, chain(ARGUMENT, *to_reads, (links.PARENT, slots.FIRST, ABSENT)))
            for shape in ("global", "member")
            for to_reads in (
                [(links.PEER, 0, LOCAL)],
                [(links.DEFINITION, 0, ANY_LABEL), (links.USE, 0, LOCAL)],
            )
        ),
    ],
)
def test_ruling_a_pattern_out_takes_a_few_steps_for_each_call(indexed, monkeypatch, shape, steps):
    """The matcher runs as plain Python here, so that its steps can be counted."""
    rows = 400
    (part,) = find(indexed(SHAPES[shape](rows)).corpus(), "json.dumps")[1].parts
    taken, advance = [], options._advance
    monkeypatch.setattr(options, "_advance", lambda *arguments: taken.append(1) or advance(*arguments))
    monkeypatch.setattr(matching, "is_set", any)
    monkeypatch.setattr(matching, "_images", matching._images.py_func)
    assert not matching.occurs(Pattern((ANCHOR, *steps)), part)
    assert rows < len(taken) < 50 * rows


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gets_short_examples_and_no_match_is_missed(indexed, shape):
    engine = indexed(SHAPES[shape](600))
    answer = engine.search("json.dumps")
    assert answer.idioms
    for idiom in answer.idioms:
        ast.parse(idiom.code)
        assert "json.dumps(" in idiom.code
        assert len(idiom.code) < 1000
    _, uses = find(engine.corpus(), "json.dumps")
    for example in Search(uses).examples():
        assert matching.occurrences([example.pattern], uses).any()


@pytest.mark.parametrize("shape", ["list", "block", "reads"])
def test_the_sites_of_a_large_unit_share_their_paths(indexed, shape):
    (segment,) = indexed(SHAPES[shape](6000)).corpus().segments
    forest, _ = unfold_sites(segment, np.arange(segment.call_count))
    assert np.diff(forest.starts).max() < MAX_PATHS / 8


def test_sites_with_many_paths_are_embedded_a_few_at_a_time(indexed):
    (segment,) = indexed(SHAPES["functions"](750)).corpus().segments
    sizes, model = [], Model.load(SHIPPED)

    class Counting:
        def embed(self, _, forest):
            sizes.append(len(forest.depths))
            return model.embed(forest)

    vectors = guide.embedded(segment, Counting(), model.name).vectors
    assert len(sizes) > 1
    assert max(sizes) < guide._PATHS_PER_FOREST + 2 * MAX_PATHS
    assert vectors.tobytes() == model.embed(unfold_sites(segment, np.arange(len(vectors)))[0]).tobytes()


def test_keywords_are_counted_past_any_number_of_arguments(indexed):
    long = "json.dumps(" + "a, " * 127 + "indent=1, default=dict(key=1), sort_keys=True)\n"
    engine = indexed("import json\n" + long * 2 + "json.dumps(a, indent=2)\nprint(end='')\n")
    (api,) = engine.profile("json.dumps").arguments
    assert {each.name: each.calls for each in api.keywords} == {"indent": 3, "default": 2, "sort_keys": 2}
