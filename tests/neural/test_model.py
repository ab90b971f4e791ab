import random

import numpy as np
import programs
import pytest

from idiomary.engine.names.finding import find
from idiomary.errors import ModelError
from idiomary.idioms.guided import unfolding
from idiomary.idioms.guided.training_data import pattern_pairs
from idiomary.neural.forest import Forest
from idiomary.neural.labels import tokens
from idiomary.neural.model import SHIPPED, TOP, Model, energies
from idiomary.neural.pairs import mark

MODEL = Model.load(SHIPPED)


@pytest.fixture
def corpus(indexed):
    rng = random.Random(7)
    return indexed(**{name: programs.repository(rng) for name in "abcde"}).corpus()


def test_no_exact_match_is_missed_and_few_are_invented(corpus):
    rng = np.random.default_rng(0)
    uses = [find(corpus, name)[1] for name in corpus.most_called(6)]
    batches = [pattern_pairs(each, rng, patterns=200, sites=384, wandering=0.5) for each in uses]
    marks = mark(MODEL, [each for each in batches if each])
    assert marks.patterns > 100
    assert marks.recall == 1
    assert marks.precision > 0.7


def test_the_network_and_the_kernel_give_the_same_bytes(corpus):
    from idiomary.neural.network import Network

    (segment,) = corpus.segments
    sites, _ = unfolding.unfold_sites(segment, np.arange(len(segment.sites)))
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
