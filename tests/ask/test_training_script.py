import subprocess
import sys
from dataclasses import replace

from benchmarks.usage.questions import load_questions
from idiomary.ask.model import Model, shipped
from idiomary.engine.ask import ask, assistant_for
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


def test_tuning_learns_how_a_library_is_asked_about(indexed):
    engine = indexed("import bz2, zlib\nbz2.compress(b), zlib.compress(b)")
    assistant = assistant_for(engine.corpus())
    for library in ("bz2", "zlib"):
        questions = [(f"compress wombat number {n}", [f"{library}.compress"]) for n in range(16)]
        model = tune_ask.tuned(shipped(), [assistant.inventory], questions)
        tuned = replace(assistant, model=model)
        assert tuned.rank(tuned.read("compress a wombat"))[0].component.api == f"{library}.compress"


def test_no_measured_question_is_trained_on():
    assert not dict(tune_ask.load_questions()).keys() & load_questions().keys()
