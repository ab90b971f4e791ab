"""Draws queries in proportion to use: each is a random call from a random sample of the corpus's files.

A multi-API query is two or three names called in one random function. A query drawn twice is kept twice, so
that percentiles weigh it by its use. The hardest queries are always added, in each of the corpus's languages:
its commonest names, and the `get` of a standard class and of one of the corpus's own.
"""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.timing.files import LANGUAGE_OF, size_of, sources_in
from benchmarks.timing.material import Material, read_material
from benchmarks.usage.questions import load_questions

Apis = tuple[str, ...]

SAMPLED_FILES, KEPT_BYTES = 600, 20_000
WARM_UP_QUERIES = 20
LEAST_SHARE = 0.02  # Of the sampled files, for a language to count as one of the corpus's.
COMMONEST = 2
STANDARD_GETTERS = {
    "python": "dict.get",
    "java": "java.util.Map.get",
    "go": "net/http.Header.Get",
    "typescript": "Map.get",
}


@dataclass(frozen=True)
class Workload:
    languages: list[str]
    single: list[Apis]  # It begins with `getters`, so that no other query has prepared them.
    getters: list[Apis]
    commonest: list[Apis]
    multi: list[Apis]
    warm_up: list[Apis]  # None of these is in another list, or has a `get`.
    spare: list[Apis]  # A second draw like `single`.
    written: dict[Apis, str]  # How each drawn call was spelled.
    # The rest hold nothing twice, and all but `files` are in random order.
    seldom: list[Apis]  # Called once in the sampled files.
    snippets: list[str]
    files: list[str]  # The paths of those nearest to 500 lines, in order of nearness.
    prefixes: list[str]
    questions: list[str]
    tasks: list[str]  # By turns, a request for a subclass of some class's base, and one of the questions.


def draw_workload(corpus: Path, queries: int, seed: int) -> Workload:
    rng = random.Random(seed)
    by_language = _sample(corpus, rng)
    files = list(chain(*by_language.values()))
    calls = [(call.name,) for file in files for call in file.calls]
    together = [
        tuple(sorted(rng.sample(names, min(len(names), rng.choice((2, 3))))))
        for file in files
        for names in file.functions
        if len(names) > 1
    ]

    def draw(population, count):
        return rng.choices(population, k=count) if population else []

    def shuffled(items):
        distinct = list(dict.fromkeys(filter(None, items)))
        return rng.sample(distinct, len(distinct))

    getters, commonest = [], []
    for language, own in by_language.items():
        defined = [(name,) for file in own for name in file.getters]
        getters += [(STANDARD_GETTERS[language],), *draw(defined, 1)]
        counts = Counter((call.name,) for file in own for call in file.calls)
        commonest += [query for query, _ in counts.most_common(COMMONEST)]
    single, spare = shuffled(getters) + draw(calls, queries), draw(calls, queries)
    single += [query for query in dict.fromkeys(commonest) if query not in single]
    multi = draw(together, max(queries // 3, 1))
    timed = {*single, *spare, *multi}
    warm_up = [
        query
        for population in (calls, together)
        for query in draw(
            [each for each in population if not (each in timed or _gets(each))], WARM_UP_QUERIES
        )
    ]
    questions = shuffled(question for question, answers in load_questions().items() if answers)
    requests = shuffled(task for file in files for task in file.tasks)
    return Workload(
        list(by_language),
        single,
        getters,
        commonest,
        multi,
        warm_up,
        spare,
        written={(call.name,): call.written for file in files for call in file.calls},
        seldom=shuffled(
            query for query, count in Counter(calls).items() if count == 1 and query not in warm_up
        ),
        snippets=shuffled(snippet for file in files for snippet in file.snippets),
        files=[
            str(file.path) for file in sorted(files, key=lambda file: abs(file.lines - 500)) if file.calls
        ],
        prefixes=shuffled(name[: rng.randint(2, max(len(name), 2))] for (name,) in spare),
        questions=questions,
        tasks=list(filter(None, chain(*zip_longest(requests, reversed(questions))))),
    )


def _sample(corpus: Path, rng: random.Random) -> dict[str, list[Material]]:
    """A large file is likelier to be read, and less of it is kept, so that no one file sways the sample.

    Every call still has the same chance.
    """
    files = [file for file in sources_in(corpus) if file.suffix != ".ipynb"]
    weights = [max(size_of(file) / KEPT_BYTES, 1) for file in files]
    chance = min(SAMPLED_FILES / sum(weights), 1)
    by_language = defaultdict(list)
    for file, weight in zip(files, weights, strict=True):
        if rng.random() < (own_chance := min(chance * weight, 1)):
            material = read_material(file, rng).thinned(chance / own_chance, rng)
            by_language[LANGUAGE_OF[file.suffix]].append(material)
    least = LEAST_SHARE * sum(map(len, by_language.values()))
    return {language: own for language, own in sorted(by_language.items()) if len(own) >= least}


def _gets(query: Apis) -> bool:
    return any(name.lower().endswith(".get") for name in query)
