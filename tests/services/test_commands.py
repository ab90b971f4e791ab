"""Every command, with --server."""

import json
import random
from dataclasses import replace

import programs
import pytest

from idiomary.cli import main
from idiomary.neural.model import SHIPPED, Model
from tests.services.workload import SNIPPET


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main(list(map(str, arguments))), capsys.readouterr().out

    return run


@pytest.fixture(scope="module")
def server(launch_for_module, index):
    return launch_for_module("searcher", index=index)


@pytest.mark.parametrize(
    "line",
    [
        "search re.compile -k2",
        "search no.such",
        "uses len --repo json",
        "ask date",
        "mine -k2",
        "status",
        "like",
    ],
)
def test_queries_print_the_same_as_with_an_index(line, run, server, index, write):
    words = [*line.split(), *[write({"a.py": SNIPPET}) / "a.py"] * (line == "like"), "--json"]
    assert run(*words, "--server", server.address) == run(*words, "--index", index)


def test_a_flag_wins_over_the_servers_variable(run, server, indexed, tmp_path, monkeypatch):
    indexed(local="len(a)")
    monkeypatch.setenv("IDIOMARY_SERVER", server.address)
    assert '"email"' in run("status", "--json")[1]
    assert '"local"' in run("status", "--json", "--index", tmp_path / "corpus0/index")[1]


def test_changes_are_made_by_the_server(run, launch, write, tmp_path, monkeypatch):
    monkeypatch.setenv("IDIOMARY_SERVER", launch(index=tmp_path / "index", root=tmp_path).address)
    monkeypatch.chdir(tmp_path)

    def answer(*words, status=0):
        found, printed = run(*words, "--json")
        assert found == status
        return json.loads(printed)

    write({"a.py": "len(a)"}, "shop")
    changes = answer("index", "shop", tmp_path / "missing", "--no-embeddings", status=2)["repositories"]
    assert [(change["status"]["name"], change["parsed"]) for change in changes] == [("shop", 1)]
    write({"b.py": "len(b)"}, "shop")
    assert answer("sync", "shop")["repositories"][0]["status"]["files"] == 2
    assert answer("uses", "len", "--in", write({"c.py": "len(c)"}, "blog"))["total"] == 1

    model = replace(Model.load(SHIPPED), near=1)
    model.save(tmp_path / "model")
    assert [run(*words)[0] for words in (["embed", "--model", "model"], ["remove", "shop"], ["compact"])] == [
        0
    ] * 3
    status = answer("status")
    assert ([each["name"] for each in status["repositories"]], status["model"]) == (["blog"], model.name)
    assert run("embed", "--model", "shop/a.py")[0] == 2


def test_a_model_is_trained_by_the_server(run, launch, indexed, tmp_path):
    transformers = pytest.importorskip("transformers")
    encoder, words = tmp_path / "encoder", ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "load"]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(
        encoder
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(encoder)
    rng = random.Random(3)
    indexed(first=programs.repository(rng), second=programs.repository(rng))
    server = launch("indexer", index=tmp_path / "corpus0/index", root=encoder)
    settings = ["--encoder", encoder, "--hold-out", "second", "--epochs", 1, "--apis", 5]
    assert run("train", tmp_path / "model", *settings, "--server", server.address)[0] == 0
    assert Model.load(tmp_path / "model").card["held_out"] == ["second"]
