import random

import numpy as np
import programs
import pytest

from idiomary.engine.names.finding import find
from idiomary.errors import ModelError
from idiomary.idioms.guided import beam, unfolding
from idiomary.idioms.guided.distances import is_embedded
from idiomary.idioms.guided.training_data import pattern_pairs
from idiomary.idioms.patterns import links, matching
from idiomary.idioms.patterns.pattern import ANY_LABEL, Pattern, PatternNode
from idiomary.idioms.search import sampling
from idiomary.idioms.search.neighbourhoods import explore, with_paths
from idiomary.neural.forest import Forest
from idiomary.neural.labels import tokens
from idiomary.neural.model import SHIPPED, TOP, Model, energies
from idiomary.neural.pairs import mark
from idiomary.sast import labels, slots
from idiomary.sast.graph import UseKind
from idiomary.sast.labels import label_id

MODEL = Model.load(SHIPPED)


@pytest.fixture
def engine(indexed):
    rng = random.Random(7)
    return indexed(**{name: programs.linked_repository(rng) for name in "abcde"})


@pytest.fixture
def corpus(engine):
    return engine.corpus()


def test_no_exact_match_is_missed_and_few_are_invented(corpus):
    rng = np.random.default_rng(0)
    uses = [find(corpus, name)[1] for name in corpus.most_called(6)]
    batches = [pattern_pairs(each, rng, patterns=200, sites=384, wandering=0.5) for each in uses]
    marks = mark(MODEL, [each for each in batches if each])
    assert marks.patterns > 100
    assert marks.recall == 1
    assert marks.precision > 0.7


@pytest.mark.parametrize(
    "query", ["json.load", ".read", "json.load os.getcwd", "json.dump os.path.join open"]
)
def test_no_match_of_any_pattern_that_the_model_sees_is_missed(engine, query):
    rng, uses = random.Random(query), find(engine.corpus(), query)[1]
    neighbourhoods, patterns = explore(uses, sampling.draw(uses)), []
    for row in beam.seeds_of(neighbourhoods) * 8:
        tree = neighbourhoods.tree(row)
        seen = np.flatnonzero(is_embedded(tree)).tolist()
        chosen = rng.sample(seen, min(len(seen), rng.randint(1, 4)))
        if with_paths(tree, chosen) <= set(seen):
            patterns.append(neighbourhoods.pattern(row, chosen))
    exact, estimated = matching.occurrences(patterns, uses), engine.guide.occurrences(patterns, uses)
    assert len(set(patterns)) > 100
    assert estimated[exact].all()
    assert estimated.mean() < 0.6


def test_an_api_that_is_joined_from_another_method_is_not_missed(indexed):
    engine = indexed("""
        import json, os
        class Store:
            def __init__(self):
                self.path = os.getenv(key="HOME")
                json.load(a)
            def read(self):
                json.load(self.path)
                os.getenv()
    """)
    uses = find(engine.corpus(), "json.load os.getenv")[1]
    edges = [
        (links.CHILD, slots.FIRST, label_id(labels.LOCAL)),
        (links.DEFINITION, 0, label_id(labels.BOUND)),
        (links.PARENT, slots.TARGET, label_id(labels.ASSIGNMENT)),
        (links.CHILD, slots.VALUE, ANY_LABEL, 1, UseKind.CALL),
        (links.CHILD, slots.KEYWORD, label_id("key=#")),
    ]
    path = (PatternNode(parent, *edge) for parent, edge in enumerate(edges))
    patterns = [Pattern((PatternNode.root(0, UseKind.CALL), *path))]
    assert matching.occurrences(patterns, uses).tolist() == [[False, True]]
    assert engine.guide.occurrences(patterns, uses)[0, 1]


def test_the_network_and_the_kernel_give_the_same_bytes(corpus):
    from idiomary.neural.network import Network

    (segment,) = corpus.segments
    sites, _ = unfolding.unfold_sites(segment, np.arange(segment.call_count))
    empty = Forest(np.zeros(2, int), *np.zeros((3, 0), np.uint8), [])
    forest = Forest.joined([empty, sites])
    vectors = MODEL.embed(forest)
    assert np.array_equal(Network.of(MODEL).embed(forest, MODEL.table), vectors)
    assert not vectors[0].any()
    assert vectors[1:].tobytes() == segment.vectors.tobytes()


def test_a_site_with_too_many_paths_contains_everything(indexed):
    calls = "".join(f"parser.add({number}, a=1, b=2, c=3)\n" for number in range(600))
    (segment,) = indexed(f"parser = make.Parser()\n{calls}").corpus().segments
    assert (segment.vectors["embedding"] == TOP).all()


def test_energy_counts_only_what_the_query_has_more_of():
    queries, targets = np.array([[5, 0, 9]], np.uint8), np.array([[5, 200, 9], [2, 0, 5]], np.uint8)
    assert energies(queries, targets).tolist() == [[0, 25]]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("#.add_argument(#)", ("#._(#)", "add", "argument")),
        ("sklearn.svm.LinearSVC(#)", ("_(#)", "linear", "svc")),
        ("axis=#", ("_=#", "axis", "axis")),
        ("# + #", ("# + #", "", "")),
    ],
)
def test_labels_are_read_as_a_form_and_two_words(label, expected):
    assert tokens(label) == expected


def test_the_shipped_model_is_small_and_has_its_card():
    assert SHIPPED.stat().st_size < 10_000_000
    assert MODEL.card["marks"]["recall"] == 1
    assert MODEL.card["held_out"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "fails its checksum"),
        (lambda data: b"not a model", "not an Idiomary model"),
    ],
)
def test_a_damaged_model_is_named(tmp_path, damage, message):
    (tmp_path / "model").write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(ModelError, match=message):
        Model.load(tmp_path / "model")
