"""How well does `ask` answer questions in plain language?

The questions in `data/questions.tsv` are the development set: model-written and model-labelled, never trained
on, but used to choose the design. A match counts when its library and its last name are an answer's. A
question with no answer should get no match.

INDEX holds the library corpus.

    python -m benchmarks.questions INDEX
"""

import argparse
from pathlib import Path
from statistics import mean

import idiomary
from benchmarks.usage.questions import load_questions
from idiomary.ask.components import callee
from idiomary.ask.naming import Naming
from idiomary.engine.ask import assistant_for
from idiomary.sast.references import last_word, root


def measure_quality(index: Path, questions: dict[str, list[str]]) -> None:
    corpus = idiomary.open(index).corpus()
    assistant, naming = assistant_for(corpus), Naming(corpus)
    scores, refusals = [], []
    for question, answers in questions.items():
        found = naming.answers(assistant.relevant(assistant.read(question)), 10)
        right = [callee(root(answer.api), last_word(answer.api)) in answers for answer in found]
        if answers:
            scores.append(1 / (right.index(True) + 1) if any(right) else 0)
        refusals.append((bool(answers), not found))
    print(f"hit@10 {mean(map(bool, scores)):.2f}, MRR {mean(scores):.2f}, {len(scores)} questions")
    for answerable, label in ((True, "with an answer"), (False, "without one")):
        outcomes = [refused for kind, refused in refusals if kind == answerable]
        print(f"no match for {sum(outcomes)} of {len(outcomes)} questions {label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    measure_quality(parser.parse_args().index, load_questions())


if __name__ == "__main__":
    main()
