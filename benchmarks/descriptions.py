"""With a definition's description as the task, how many of the project's APIs in its code are shown?

    python -m benchmarks.descriptions CORPUS INDEX [--tasks N] [--seed N] [--budget N]

The tasks are the first sentences of the docstrings of top-level classes and functions, as many from each
repository. Their files are left out of the index and of the peer, which is BM25 over chunks of lines, at the
best of three sizes. An API is a class or a function that the code imports from its own project, by Python's
own parser. It is shown if its name is in the text. The stricter row leaves out the list of names that ends a
context. This says nothing about the code that a language model would then write.
"""

import argparse
import ast
import random
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import idiomary
from benchmarks.usage.corpus import parse, repositories
from idiomary.ask.words import terms
from idiomary.engine.context.answering import context
from idiomary.engine.context.text import Budget, describe_related, fenced
from idiomary.engine.requests import Context
from idiomary.languages import DEFAULT
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.store.filters import Filter

_DEFINITIONS = ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef
_MIN_WORDS, _MIN_APIS = 5, 2
_BLOCK, _CHUNK_LINES = 10, (10, 20, 40)
_K1, _B = 1.2, 0.75


class Task(NamedTuple):
    repository: Path
    path: Path
    description: str
    apis: set[str]


@dataclass(frozen=True)
class Without(Filter):
    left_out: frozenset[str] = frozenset()

    def passes(self, paths: pa.Array, conventions: Conventions) -> Array:
        return np.array([path not in self.left_out for path in paths.to_pylist()], bool)


def sources(repository: Path) -> dict[Path, str]:
    return {path: path.read_text("utf-8", "replace") for path in sorted(repository.rglob("*.py"))}


def tasks_in(repository: Path, files: dict[Path, str], count: int, rng: random.Random) -> Iterator[Task]:
    packages = {path.relative_to(repository).parts[0] for path in files}
    defined = {name for text in files.values() for name in re.findall(r"^(?:class|def) (\w+)", text, re.M)}
    paths = [
        path
        for path in files
        if not DEFAULT.conventions.test_support.search(str(path.relative_to(repository)))
    ]
    for path in rng.sample(paths, len(paths)):
        tree, options = parse(files[path]), []
        imported = dict(_own_imports(tree, packages))
        for node in (node for node in tree.body if isinstance(node, _DEFINITIONS)):
            description = DEFAULT.documentation.summary(ast.get_docstring(node) or "")
            apis = set(_used(node, imported)) & defined
            if len(description.split()) >= _MIN_WORDS and len(apis) >= _MIN_APIS:
                options.append(Task(repository, path, description, apis))
        if options:
            yield rng.choice(options)
            if not (count := count - 1):
                return


def _own_imports(tree: ast.Module, packages: set[str]) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.level or str(node.module).split(".")[0] in packages):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)


def _used(definition: ast.AST, imported: dict[str, str]) -> Iterator[str]:
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and node.id in imported:
            yield imported[node.id]
        elif (
            isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported
        ):
            yield node.attr


class Chunks:
    """BM25 over code, with the product's words: split at underscores and capitals, and stemmed."""

    def __init__(self, files: dict[Path, str], vocabulary: set[int]) -> None:
        self._blocks: list[tuple[Path, int, str]] = []
        self._postings, lengths = defaultdict(list), []
        for path, text in files.items():
            lines = text.splitlines()
            for start in range(0, len(lines), _BLOCK):
                found = terms(block := "\n".join(lines[start : start + _BLOCK]))
                for term in filter(vocabulary.__contains__, found):
                    self._postings[term].append(len(lengths))
                lengths.append(len(found))
                self._blocks.append((path, start, block))
        self._lengths, self._starts = np.array(lengths), np.array([start for _, start, _ in self._blocks])

    def context(self, task: str, budget: int, lines: int) -> str:
        chunk_of = np.cumsum(self._starts % lines == 0) - 1
        lengths = np.bincount(chunk_of, self._lengths)
        scores = np.zeros(len(lengths))
        for term in set(terms(task)):
            chunks, counts = np.unique(chunk_of[self._postings[term]], return_counts=True)
            rarity = np.log1p((len(lengths) - len(chunks) + 0.5) / (len(chunks) + 0.5))
            scores[chunks] += (
                rarity * counts / (counts + _K1 * (1 - _B + _B * lengths[chunks] / lengths.mean()))
            )
        tokens, shown = Budget(budget), []
        for chunk in np.argsort(-scores, kind="stable")[:50]:
            blocks = self._blocks[slice(*chunk_of.searchsorted([chunk, chunk + 1]))]
            if tokens.spend(
                text := fenced("\n".join([f"# {blocks[0][0].name}", *(each[2] for each in blocks)]), "python")
            ):
                shown.append(text)
        return "".join(shown)


def recall(task: Task, text: str) -> float:
    return len(task.apis & set(re.findall(r"\w+", text))) / len(task.apis)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--tasks", type=int, default=20, help="for each repository")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--budget", type=int, default=2000)
    options = parser.parse_args()
    rng, files = random.Random(options.seed), {each: sources(each) for each in repositories(options.corpus)}
    tasks = [task for each in files for task in tasks_in(each, files[each], options.tasks, rng)]
    left_out = frozenset(task.path.relative_to(task.repository).as_posix() for task in tasks)
    corpus = Context("").corpus(idiomary.open(options.index)).filtered(Without(left_out=left_out))
    kept = {
        path: text
        for repository, texts in files.items()
        for path, text in texts.items()
        if path.relative_to(repository).as_posix() not in left_out
    }
    chunks = Chunks(kept, {term for task in tasks for term in terms(task.description)})
    columns, seconds = defaultdict(list), []
    for task in tasks:
        start = time.process_time()
        answer = context(corpus, task.description, options.budget)
        seconds.append(time.process_time() - start)
        columns["context"].append(recall(task, answer.text))
        columns["without names"].append(
            recall(task, answer.text.removesuffix(describe_related(answer.related)))
        )
        for lines in _CHUNK_LINES:
            columns[f"BM25, {lines} lines"].append(
                recall(task, chunks.context(task.description, options.budget, lines))
            )
    peer = max(mean(column) for name, column in columns.items() if name.startswith("BM25"))
    apis = mean(len(task.apis) for task in tasks)
    print(f"{len(tasks)} tasks of {apis:.1f} APIs, at {options.budget:,} tokens")
    for name, column in columns.items():
        error = np.std(column) / len(column) ** 0.5
        print(f"{name:16}{mean(column):6.1%} +-{error:.1%}{mean(column) / peer:6.2f}x")
    print(f"the median context takes {median(seconds) * 1000:.0f} ms of processor time")


if __name__ == "__main__":
    main()
