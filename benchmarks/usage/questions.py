"""The development set of questions: model-written and model-labelled, and used to choose `ask`'s design."""

from pathlib import Path

QUESTIONS = Path(__file__).parents[1] / "data/questions.tsv"


def load_questions() -> dict[str, list[str]]:
    """Each question's right answers, of which some have none."""
    rows = (line.split("\t") for line in QUESTIONS.read_text("utf-8").splitlines()[1:])
    return {question: answers.split() for question, answers in rows}
