"""Draws queries in proportion to use: each is a random call from a random sample of the corpus's files.

Imported names, builtins and methods (as ".name") all count. A multi-API query is two or three names called
in one random function, and a snippet is up to three of such a function's statements. A query drawn twice is
kept twice, so that percentiles weigh it by its use.
"""

import ast
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.usage import syntax
from benchmarks.usage.calls import Site, find_sites
from benchmarks.usage.corpus import parse, source_files
from benchmarks.usage.names import Kind
from benchmarks.usage.questions import load_questions
from idiomary.ask.words import words

Apis = tuple[str, ...]

SAMPLED_FILES = 1000
WARM_UP_QUERIES = 20
SNIPPET_STATEMENTS, STATEMENT_LINES = 3, 10
HEAVIEST = [("isinstance",), ("len",)]


@dataclass(frozen=True)
class Workload:
    single: list[Apis]
    multi: list[Apis]
    warm_up: list[Apis]  # None of these is in another list.
    spare: list[Apis]  # A second draw like `single`.
    # The rest hold nothing twice, and are in random order.
    seldom: list[Apis]  # Called once in the sampled files.
    snippets: list[str]
    prefixes: list[str]
    questions: list[str]
    tasks: list[str]  # By turns, a request for a subclass of some class's base, and one of the questions.


def draw_workload(corpus: Path, queries: int, seed: int) -> Workload:
    rng = random.Random(seed)
    files = source_files(corpus)
    calls: list[Apis] = []
    requests: list[str] = []
    functions: dict[tuple[Path, int], list[Site]] = defaultdict(list)
    for file in rng.sample(files, min(SAMPLED_FILES, len(files))):
        tree = parse(file.read_bytes())
        requests += _requests(tree)
        for site in find_sites(tree):
            if site.kind is not Kind.LOCAL:
                calls.append((site.name,))
                if site.function is not None:
                    functions[file, site.function].append(site)
    together = [
        tuple(sorted(rng.sample(names, min(len(names), rng.choice((2, 3))))))
        for sites in functions.values()
        if len(names := sorted({site.name for site in sites})) > 1
    ]

    def draw(population, count):
        return rng.choices(population, k=count) if population else []

    def shuffled(items):
        distinct = list(dict.fromkeys(filter(None, items)))
        return rng.sample(distinct, len(distinct))

    single, spare = draw(calls, queries), draw(calls, queries)
    single += [query for query in HEAVIEST if query not in single]
    multi = draw(together, max(queries // 3, 1))
    timed = {*single, *spare, *multi}
    warm_up = [
        query
        for population in (calls, together)
        for query in draw([query for query in population if query not in timed], WARM_UP_QUERIES)
    ]
    questions = shuffled(question for question, answers in load_questions().items() if answers)
    return Workload(
        single,
        multi,
        warm_up,
        spare,
        seldom=shuffled(
            query for query, count in Counter(calls).items() if count == 1 and query not in warm_up
        ),
        snippets=shuffled(_snippet(sites, rng) for sites in draw(list(functions.values()), queries)),
        prefixes=shuffled(name[: rng.randint(2, max(len(name), 2))] for (name,) in spare),
        questions=questions,
        tasks=list(filter(None, chain(*zip_longest(shuffled(requests), reversed(questions))))),
    )


def _requests(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.bases:
            base = ast.unparse(node.bases[0]).partition("[")[0].rpartition(".")[2]
            yield f"write a {' '.join(words(base))} that handles {' '.join(words(node.name))}"


def _snippet(sites: list[Site], rng: random.Random) -> str:
    """Empty if it would call only imported bare names, which may mean nothing without their imports."""
    statements = [
        statement
        for statement in dict.fromkeys(site.statement for site in sites)
        if not syntax.blocks(statement) and statement.end_lineno - statement.lineno < STATEMENT_LINES
    ]
    start = rng.randint(0, max(len(statements) - SNIPPET_STATEMENTS, 0))
    chosen = statements[start : start + SNIPPET_STATEMENTS]
    named = (site for site in sites if site.kind is Kind.BUILTIN or isinstance(site.call.func, ast.Attribute))
    return "\n".join(map(ast.unparse, chosen)) if any(site.statement in chosen for site in named) else ""
