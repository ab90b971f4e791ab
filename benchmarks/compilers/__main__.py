"""Print the precision and recall of each project's calls, against its language's compiler.

Usage: python -m benchmarks.compilers LANGUAGE PROJECT... [--dependencies PATH] [--show N]

Each project is indexed alone. A language is a module here with `calls(root, paths, dependencies)`.
"""

import argparse
import random
import tempfile
from importlib import import_module
from pathlib import Path

import idiomary
from benchmarks.compilers.comparison import Tally, compare
from idiomary.languages import LANGUAGES
from idiomary.sources import Languages, open_source


def measure(language: str, root: Path, dependencies: str) -> Tally:
    with open_source(root, Languages([LANGUAGES[language].files])) as source:
        paths = list(source.paths)
    compiled = import_module(f"benchmarks.compilers.{language}").calls(root, paths, dependencies)
    with tempfile.TemporaryDirectory() as folder:
        engine = idiomary.open(folder)
        engine.index(root, embeddings=False)
        return compare(engine.corpus(language=language), compiled)


def show(tally: Tally, root: Path, count: int) -> None:
    for title, differences in ("wrong", tally.wrong), ("invented", tally.invented), ("missed", tally.missed):
        chosen = random.Random(0).sample(differences, min(count, len(differences)))
        for (path, line, _), wanted, found, reference in chosen:
            text = (root / path).read_text("utf-8", "replace").split("\n")[line - 1].strip()
            print(
                f"  {title} {path}:{line}  {text[:100]}\n    {wanted[:1]} but {found[:1]}: {reference[-200:]}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("language", choices=[name for name in LANGUAGES if name != "python"])
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--dependencies", default="", help="a class path, a GOPATH or a node_modules folder")
    parser.add_argument("--show", type=int, default=0, help="how many differences of each kind to print")
    options = parser.parse_args()
    print("| Project | Calls | Precision | Recall | Not judged |\n|---|---:|---:|---:|---:|")
    for root in options.projects:
        tally = measure(options.language, root.resolve(), options.dependencies)
        figures = f"{tally.counted:,} | {tally.precision:.4f} | {tally.recall:.4f} | {tally.unjudged:,}"
        print(f"| {root.name} | {figures} |", flush=True)
        show(tally, root, options.show)


if __name__ == "__main__":
    main()
