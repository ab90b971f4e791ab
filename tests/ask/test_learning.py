import json
import math

import numpy as np
import pytest

from idiomary.ask import parallel, reranking, translation
from idiomary.ask.assistant import Assistant
from idiomary.ask.components import Pair
from idiomary.ask.model import Model, shipped
from idiomary.engine.ask import ask, assistant_for, component_named

THE, HOUSE, BOOK, DAS, HAUS, BUCH = range(8, 56, 8)


def test_one_round_of_em_shares_each_word_among_its_sources():
    table = translation.train(
        [([THE, HOUSE], [DAS, HAUS]), ([THE, BOOK], [DAS, BUCH])], rounds=1, smoothing=0
    )
    sources, probabilities = table.row(HOUSE)
    assert (sources.tolist(), probabilities.tolist()) == ([DAS, HAUS], [0.25, 0.5])


def test_em_explains_common_words_away():
    pairs = [([THE, HOUSE], [DAS, HAUS]), ([THE, BOOK], [DAS, BUCH])]
    sources, probabilities = translation.train(pairs, rounds=30, smoothing=0).row(HOUSE)
    assert (sources.tolist(), probabilities.tolist()) == ([HAUS], [pytest.approx(1, abs=0.02)])


def test_the_reranker_finds_the_likeliest_weights():
    features = {"first": np.array([1.0, 0.0])}
    examples = [reranking.Example(features, np.array([won, not won])) for won in (True, True, True, False)]
    assert reranking.fit(examples, {}, 1e-6) == {"first": pytest.approx(math.log(3), abs=1e-3)}


def test_the_shipped_model_weighs_exactly_the_features(engine):
    assistant = assistant_for(engine.corpus())
    assert assistant.propose(assistant.read("refund")).features.keys() == shipped().weights.keys()


def test_own_pairs_teach_new_words_and_can_be_saved(engine, tmp_path):
    corpus = engine.corpus()
    default = assistant_for(corpus)
    fitted = default.fit([Pair("a chargeback", component_named(corpus, "shop.refund"))])
    fitted.model.save(tmp_path / "model.npz")
    loaded = Assistant(default.inventory, Model.load(tmp_path / "model.npz"))
    assert ask(corpus, "chargeback", assistant=loaded).matches[0].api == "shop.refund"
    assert ask(corpus, "chargeback").matches == []


def test_own_preprocessing_and_features(engine):
    corpus = engine.corpus()
    custom = Assistant(
        assistant_for(corpus).inventory,
        preprocess=lambda text: text.replace("trolley", "basket"),
        features={"priced": lambda question, component: "price" in component.summary},
    )
    assert ask(corpus, "trolley", assistant=custom).matches[0].api == "shop.Basket"
    fitted = custom.fit([Pair("trolley", component_named(corpus, "shop.Basket.total"))] * 8)
    assert fitted.model.weights["priced"] > 0
    assert ask(corpus, "trolley", assistant=fitted).matches[0].api == "shop.Basket.total"


def test_parallel_data(engine, tmp_path):
    assert [(text, each.api) for text, each in parallel.pairs(engine.corpus(["till"]))] == [
        ("Count the drawer at closing time.", "till.close_day")
    ]
    parallel.export(engine.corpus(["shop"]), tmp_path / "pairs.jsonl")
    rows = {row["api"]: row for row in map(json.loads, (tmp_path / "pairs.jsonl").read_text().splitlines())}
    assert rows["shop.Basket"]["bases"] == ["shop._orders.Container"]
    assert rows["shop.Basket"]["parameters"] == {"currency": "The ISO code that prices are in."}
    assert rows["shop.refund"]["returns"] == "Whether the bank agreed."
    assert "till.close_day" not in rows
