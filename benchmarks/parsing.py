"""Hold the examples of randomly chosen names against each language's own parser.

python -m benchmarks.parsing INDEX LANGUAGE [--apis 300]

It needs `javac`, `gofmt` or `tsc` on the path. Each is asked only to parse.
"""

import argparse
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import idiomary


class Parser(NamedTuple):
    command: str
    frames: list[tuple[str, str]]  # a file's suffix, and its text with `§` for the example


PARSERS = {
    "java": Parser(
        "javac -proc:none -Xmaxerrs 99999 -XDshould-stop.ifNoError=PARSE -XDshould-stop.ifError=PARSE",
        # A member may stand alone from Java 25 on. An older compiler needs a class round it.
        [("java", "class E { void e() {\n§\n}}"), ("java", "class E {\n§\n}"), ("java", "§")],
    ),
    "go": Parser("gofmt -l", [("go", "package e\nfunc e() {\n§\n}"), ("go", "package e\n§")]),
    "typescript": Parser(
        "tsc --noCheck --noEmit --noResolve --jsx preserve --target esnext --pretty false",
        [("tsx", "§"), ("ts", "§"), ("tsx", "async function* e() {\n§\n}")],
    ),
}


def rejected(examples: list[str], parser: Parser) -> list[str]:
    """Those that parse in no frame."""
    for suffix, frame in parser.frames:
        if not examples:
            break
        with tempfile.TemporaryDirectory() as folder:
            names = [f"e{number}.{suffix}" for number in range(len(examples))]
            for name, code in zip(names, examples, strict=True):
                Path(folder, name).write_text(frame.replace("§", code) + "\n", encoding="utf-8")
            done = subprocess.run(
                [*parser.command.split(), *names], cwd=folder, capture_output=True, text=True, check=False
            )
        faulty = {int(number) for number in re.findall(r"(?m)^e(\d+)\.\w+[:(]\d", done.stdout + done.stderr)}
        if done.returncode and not faulty:
            raise SystemExit(done.stdout + done.stderr)
        examples = [examples[number] for number in sorted(faulty)]
    return examples


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("index")
    options.add_argument("language", choices=PARSERS)
    options.add_argument("--apis", type=int, default=300)
    arguments = options.parse_args()
    engine = idiomary.open(arguments.index)
    words = sorted(engine.corpus(language=arguments.language).words())
    examples, unanswered = [], []
    for word in random.Random(0).sample(words, min(arguments.apis, len(words))):
        answer = engine.search(word, k=3, method="exact", language=arguments.language)
        examples += [idiom.code for idiom in answer.idioms]
        unanswered += [word] if answer.total_uses and not answer.idioms else []
    faulty = rejected(examples, PARSERS[arguments.language])
    print(*faulty, sep="\n\n")
    print(f"{len(examples) - len(faulty)} of {len(examples)} examples parse")
    print(f"{len(unanswered)} used names have no example:", *unanswered)


if __name__ == "__main__":
    main()
