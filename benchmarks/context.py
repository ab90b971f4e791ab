"""How often does the context for a task hold an example of a function that the task's answer calls?

    python -m benchmarks.context INDEX QUESTIONS [--tokenizer NAME]...

QUESTIONS has one JSON object a line: "question", "answers" (the last names of the functions that its answer
calls) and "libraries". An example counts if it is shown for an API of such a name: strictly, only if that API
is also in one of the libraries. As a control, each answer is also held against the other questions' contexts.
This says nothing about the code that a language model would then write.
"""

import argparse
import json
from pathlib import Path
from statistics import mean
from typing import Any

import idiomary
from idiomary.engine.answers import ContextResponse
from idiomary.sast.references import last_word, root

BUDGETS = (500, 1000, 2000, 4000)


def holds(context: ContextResponse, question: dict[str, Any], *, strictly: bool) -> bool:
    return any(
        last_word(entry.api) in question["answers"]
        and (not strictly or root(entry.api) in question["libraries"])
        for entry in context.entries
        if entry.examples
    )


def compare_tokens(name: str, contexts: list[ContextResponse]) -> None:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(name)
    shares = [len(tokenizer.encode(each.text).ids) / each.tokens for each in contexts if each.text]
    print(f"{name} counts {min(shares):.0%} to {max(shares):.0%} of the estimate, in {len(shares)} contexts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--tokenizer", action="append", default=[], help="a Hugging Face model to count with")
    options = parser.parse_args()
    engine = idiomary.open(options.index)
    questions = list(map(json.loads, options.questions.read_text("utf-8").splitlines()))
    print(f"{len(questions)} questions\nbudget  tokens  APIs  examples  by name  strictly  control")
    everything = []
    for budget in BUDGETS:
        pairs = [(engine.context(question["question"], budget=budget), question) for question in questions]
        contexts = [context for context, _ in pairs]
        everything += contexts
        by_name, strictly = (
            mean(holds(*pair, strictly=strict) for pair in pairs) for strict in (False, True)
        )
        control = mean(
            holds(context, other, strictly=True)
            for context, own in pairs
            for other in questions
            if other is not own
        )
        examples = mean(sum(len(entry.examples) for entry in context.entries) for context in contexts)
        print(
            f"{budget:6}{mean(context.tokens for context in contexts):8.0f}"
            f"{mean(len(context.entries) for context in contexts):6.1f}{examples:10.1f}"
            f"{by_name:9.0%}{strictly:10.0%}{control:9.0%}",
            flush=True,
        )
    for name in options.tokenizer:
        compare_tokens(name, everything)


if __name__ == "__main__":
    main()
