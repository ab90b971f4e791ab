import subprocess
import sys
from dataclasses import replace

from idiomary.ask.model import Model, shipped
from idiomary.engine.ask import ask, assistant_for
from scripts import train_ask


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
