import subprocess
import sys
from dataclasses import replace

from benchmarks.usage.questions import load_questions
from idiomary.ask.model import Model, shipped
from idiomary.ask.precedents import Precedent, written_for
from idiomary.engine.ask import ask, assistant_for
from idiomary.languages import DEFAULT
from scripts import train_ask, tune_ask


def test_the_script_trains_a_model_that_answers(indexed, repositories, tmp_path):
    held_out = next(f"copy{n}" for n in range(100) if train_ask.is_held_out(f"copy{n}/orders.py"))
    engine = indexed(
        {**repositories["shop"], f"{held_out}/orders.py": repositories["shop"]["shop/_orders.py"]}
    )
    (index,) = tmp_path.glob("*/index")
    output = tmp_path / "model.npz"
    subprocess.run([sys.executable, train_ask.__file__, index, index, "--output", output], check=True)
    model, corpus = Model.load(output), engine.corpus()
    assert model.weights.keys() == shipped().weights.keys()
    answer = ask(corpus, "pay money back", assistant=replace(assistant_for(corpus), model=model))
    assert answer.matches[0].api.endswith(".refund")


def test_tuning_trusts_precedents_only_as_far_as_they_help(indexed):
    inventory = assistant_for(
        indexed("import bz2, zlib\nbz2.compress(b), zlib.compress(b)").corpus()
    ).inventory

    def weight(animals):
        questions = [
            Precedent(f"compress a {animal}", [f"{library}.compress"])
            for library, animal in zip(["bz2", "zlib"] * 8, animals, strict=True)
        ]
        return tune_ask.tuned([inventory], questions)["api precedents explain"]

    assert weight(["wombat", "emu"] * 8) > max(weight(["wombat"] * 16), 0)


def test_no_measured_question_is_trained_on():
    assert not dict(written_for(DEFAULT)).keys() & load_questions().keys()
