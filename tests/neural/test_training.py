import random
import string

import numpy as np
import programs
import pytest
import torch
import transformers

import idiomary
from idiomary.engine.indexing.training import Training
from idiomary.errors import InvalidRequest, ModelError
from idiomary.neural.model import SHIPPED, Model


@pytest.fixture
def encoder(tmp_path):
    """A tiny transformer in a folder, so that the test needs no hub."""
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        *(prefix + c for c in string.ascii_lowercase for prefix in ("", "##")),
    ]
    folder = tmp_path / "encoder"
    transformers.set_seed(0)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def engine(indexed):
    rng = random.Random(3)
    return indexed(first=programs.linked_repository(rng), second=programs.linked_repository(rng))


def test_training_is_seeded_learns_and_its_model_can_be_used(engine, encoder, tmp_path):
    steps = []
    short = Training(encoder, held_out=["second"], epochs=1)
    model = engine.train(
        Training(encoder, held_out=["second"], epochs=12), progress=lambda *step: steps.append(step)
    )
    barely = engine.train(short)
    assert np.array_equal(barely.edges, engine.train(short).edges)
    assert model.card["marks"]["recall"] == 1
    assert model.card["marks"]["precision"] > barely.card["marks"]["precision"]
    assert steps[-1][0] == "Training"
    assert steps[-1][1] == steps[-1][2]
    model.save(tmp_path / "model")
    assert engine.embed(tmp_path / "model") == model.name == engine.status().model


def test_training_goes_on_from_a_model_and_learns_from_every_language(indexed):
    def repository(seed):
        function = "func F{0}x{1}() {{\n f, _ := os.Open(p)\n f.{2}()\n}}\n"
        go = "".join(function.format(seed, n, "Close" if n % 3 else "Sync") for n in range(30))
        return programs.linked_repository(random.Random(seed)) | {"a.go": f'package a\nimport "os"\n{go}'}

    engine, shipped = indexed(first=repository(1), second=repository(2)), Model.load(SHIPPED)
    model = engine.train(Training("no such encoder", held_out=["second"], epochs=12, start=str(SHIPPED)))
    recalls = {name: marks["recall"] for name, marks in model.card["marks_by_language"].items()}
    assert recalls == {"python": 1, "go": 1}
    assert (model.tokens, model.card["start"]) == (shipped.tokens, shipped.checksum)
    assert not np.array_equal(model.edges, shipped.edges)


def test_one_repository_cannot_be_split(indexed, encoder):
    with pytest.raises(InvalidRequest, match="two repositories"):
        indexed(programs.repository(random.Random(3))).train(Training(encoder))


def test_a_missing_encoder_is_named(engine, tmp_path):
    with pytest.raises(ModelError, match="cannot load the encoder"):
        engine.train(Training(str(tmp_path), held_out=["second"]))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
def test_a_model_trained_on_a_gpu_answers_alike_on_both_devices(engine, encoder, tmp_path):
    on_gpu = idiomary.open(engine.corpus().snapshot.storage.root, device="cuda")
    model = on_gpu.train(Training(encoder, held_out=["second"], epochs=12))
    barely = on_gpu.train(Training(encoder, held_out=["second"]))
    assert model.card["marks"]["precision"] > barely.card["marks"]["precision"]
    model.save(tmp_path / "model")
    on_gpu.embed(tmp_path / "model")
    for api in engine.corpus().most_called(5):
        for method in ("exact", "neural"):
            assert on_gpu.search(api, method=method) == engine.search(api, method=method)
        assert on_gpu.like(f"x = {api}(y)") == engine.like(f"x = {api}(y)")
