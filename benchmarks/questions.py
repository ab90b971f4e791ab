"""How well does `ask` answer questions in plain language, and how fast?

The questions in `data/questions.tsv` are the development set: model-written and model-labelled, never trained
on, but used to choose the design. A match counts when its library and its last name are an answer's. A
question with no answer should get no match.

    python -m benchmarks.questions INDEX                 quality, on the library corpus
    python -m benchmarks.questions INDEX --speed CORPUS  time against `rg -n`, on the corpus that INDEX holds
"""

import argparse
import time
from pathlib import Path
from statistics import mean, median

import idiomary
from benchmarks.timing.figures import show, show_ratio
from benchmarks.timing.processes import IDIOMARY, run
from idiomary.ask.components import callee
from idiomary.ask.naming import Naming
from idiomary.engine.ask import assistant_for
from idiomary.sast.python.references import last_word

QUESTIONS = Path(__file__).parent / "data/questions.tsv"
WARM_UP_EVERY = 3
RG_EVERY = 12
ONE_SHOT_RUNS = 7


def load() -> dict[str, list[str]]:
    rows = (line.split("\t") for line in QUESTIONS.read_text("utf-8").splitlines()[1:])
    return {question: answers.split() for question, answers in rows}


def measure_quality(index: Path, questions: dict[str, list[str]]) -> None:
    corpus = idiomary.open(index).corpus()
    assistant, naming = assistant_for(corpus), Naming(corpus)
    scores, refusals = [], []
    for question, answers in questions.items():
        found = naming.answers(assistant.relevant(assistant.read(question)), 10)
        right = [
            callee(answer.api if "." in answer.api else "builtins", last_word(answer.api)) in answers
            for answer in found
        ]
        if answers:
            scores.append(1 / (right.index(True) + 1) if any(right) else 0)
        refusals.append((bool(answers), not found))
    print(f"hit@10 {mean(map(bool, scores)):.2f}, MRR {mean(scores):.2f}, {len(scores)} questions")
    for answerable, label in ((True, "with an answer"), (False, "without one")):
        outcomes = [refused for kind, refused in refusals if kind == answerable]
        print(f"no match for {sum(outcomes)} of {len(outcomes)} questions {label}")


def measure_speed(index: Path, corpus: Path, questions: list[str]) -> None:
    """Each question is timed on its first run, in a process that other questions have warmed."""
    engine = idiomary.open(index)
    warm_up = questions[::WARM_UP_EVERY]
    for question in warm_up:
        engine.ask(question)
    listing = ("rg", "--no-config", "-n", "-F", "-g", "*.py", "-e", "read_csv(", corpus)
    run(*listing, accept=(0, 1))
    asked, listed = [], []
    for number, question in enumerate(question for question in questions if question not in warm_up):
        start = time.perf_counter()
        engine.ask(question)
        asked.append(time.perf_counter() - start)
        if number % RG_EVERY == 0:
            listed.append(run(*listing, accept=(0, 1)).seconds)
    show_ratio("warm ask, median / rg", median(asked) * 1000, median(listed) * 1000, "ms", limit=0.5)
    chosen = questions[:: len(questions) // ONE_SHOT_RUNS]
    times = [run(IDIOMARY, "ask", each, "--index", index, "--json", accept=(0, 1)).seconds for each in chosen]
    show("one-shot ask, median", median(times), "s", limit=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--speed", metavar="CORPUS", type=Path)
    options, questions = parser.parse_args(), load()
    if options.speed:
        measure_speed(
            options.index, options.speed, [question for question in questions if questions[question]]
        )
    else:
        measure_quality(options.index, questions)


if __name__ == "__main__":
    main()
