"""Measure the masking of secrets: misses and false masks on made-up cases, and masks and cost on real code.

python -m benchmarks.masking [FOLDER ...] [--show] [--timed]
"""

import argparse
import ast
import csv
import gc
import random
import re
import string
import time
from collections import Counter
from pathlib import Path

from idiomary.languages.python.modules import analyse
from idiomary.sast.secrets import find, mask

CASES = Path(__file__).parent / "data" / "secrets.tsv"
DRAWS = 20
ALPHABETS = {
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + string.digits,
    "alnum": string.ascii_letters + string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
    "digits": string.digits,
}
WORDS = ["maple", "Tiger", "harbor", "Winter", "copper", "falcon"]


def made_up(kind: str, length: str, chance: random.Random) -> str:
    if kind == "human":
        return chance.choice(WORDS) + chance.choice(["", "7", "2019", "!42", "_99", "#1x", "stone"])
    return "".join(chance.choices(ALPHABETS[kind], k=int(length)))


def score_cases(*, show: bool) -> None:
    """Each case is drawn many times, with a new value in the place of a mark such as «hex32»."""
    chance, drawn, wrong = random.Random(0), Counter[str](), Counter[str]()
    with CASES.open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for case in cases:
        errors = 0
        template = case["code"].replace("¶", "\n").replace("¦", "")  # a broken bar keeps scanners quiet
        before, *mark, after = re.split(r"«(base64|[a-z]+)(\d*)»|$", template, maxsplit=1)
        for _ in range(DRAWS):
            value = made_up(*mark, chance) if mark[0] else ""
            masked = mask(code := before + value + after)
            errors += value in masked if case["label"] == "secret" else masked != code
        drawn[case["label"]] += DRAWS
        wrong[case["label"]] += errors
        if show and errors:
            print(f"{errors:2} of {DRAWS} wrong: {case['label']}: {case['code']}")
    for label, fault in ("secret", "missed"), ("harmless", "masked"):
        print(f"{drawn[label] // DRAWS} {label} cases: {wrong[label] / drawn[label]:.1%} of draws {fault}")


def score_folder(folder: Path, *, show: bool, timed: bool) -> None:
    counts, masking, analysing = Counter[str](), 0.0, 0.0
    for path in sorted(folder.rglob("*.py")):
        text = path.read_text(encoding="utf-8", errors="replace")
        start = time.process_time()
        masked = mask(text)
        masking += time.process_time() - start
        if timed:
            gc.disable()  # as when indexing
            start = time.process_time()
            analyse(text, "module")
            analysing += time.process_time() - start
            gc.enable()
        counts.update(files=1, lines=text.count("\n"))
        if masked == text:
            continue
        changed = [
            pair for pair in zip(text.split("\n"), masked.split("\n"), strict=True) if pair[0] != pair[1]
        ]
        counts.update({"lines masked": len(changed), "files broken": parses(text) and not parses(masked)})
        for begin, end in find(text) if show else []:
            before = text[max(begin - 50, 0) : begin].rpartition("\n")[2].lstrip()
            print(f"{path.name}: {before}«{text[begin:end][:40]}»")
    print(f"{folder}:", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    if timed:
        print(f"masking takes {masking:.2f} s of CPU time, {masking / analysing:.1%} of analysis")


def parses(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print each mask, and each case that went wrong")
    parser.add_argument("--timed", action="store_true", help="compare the CPU time with that of analysis")
    arguments = parser.parse_args()
    if not arguments.folders:
        score_cases(show=arguments.show)
    for each in arguments.folders:
        score_folder(each, show=arguments.show, timed=arguments.timed)
