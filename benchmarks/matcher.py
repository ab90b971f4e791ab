"""How good is an index's matcher on repositories that it was not trained on?

Grown patterns: ten patterns from the search of each of the 300 most widely called APIs, at up to 384 of that
API's sites. The quantised embeddings' matches are held against exact matching.

Near matches: the number of sites within the model's learned threshold is held against the number that lack
exactly one part of a pattern. So is a fixed share of all the sites that lack any.

Size of a miss: at a site that contains a pattern, one of the pattern's labels is swapped for a similar one
(same form, with a word in common), or for a random one so that the node is simply missing; or the whole
pattern is swapped for one of another API.

Origin: `like` gets three to five consecutive statements of a function, without imports, with every variable
renamed and one literal or argument changed. It should find that function among its five places, in the whole
index. A copy of the function counts as a miss. A whole function, pasted unchanged, should be found
contained.

    python -m benchmarks.matcher INDEX CORPUS REPOSITORY...
"""

import argparse
import ast
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

import idiomary
from benchmarks.usage.corpus import parse
from idiomary.engine.embedded import Engine
from idiomary.engine.indexing.training import grown_patterns
from idiomary.errors import InvalidRequest
from idiomary.neural.forest import HOLE, Forest
from idiomary.neural.labels import tokens
from idiomary.neural.model import Model, energies
from idiomary.neural.pairs import TrainingPairs, mark, pair_energies


def near_count_errors(model: Model, batches: list[TrainingPairs]) -> list[float]:
    near = [(pairs.misses > 0) & (pair_energies(model, pairs) <= model.near) for pairs in batches]
    counted = np.concatenate([each.sum(axis=1) for each in near])
    true = np.concatenate([(pairs.misses == 1).sum(axis=1) for pairs in batches])
    others = np.concatenate([(pairs.misses > 0).sum(axis=1) for pairs in batches])
    guesses = counted, others * true.sum() / others.sum()
    return [float(np.median(abs(guess - true)[true > 0] / true[true > 0])) for guess in guesses]


def miss_energies(model: Model, batches: list[TrainingPairs], rng: random.Random) -> dict[str, list[int]]:
    labels = sorted({label for pairs in batches for label in pairs.forest.vocabulary} - {HOLE})
    alike = defaultdict(list)
    for label in labels:
        form, _, word = tokens(label)
        alike[form, word].append(label)
    found = defaultdict(list)
    for pairs in batches:
        forest, count = pairs.forest, len(pairs.misses)
        sites = model.embed(forest)[count:]
        for pattern in range(count):
            last, holders = forest.starts[pattern + 1] - 1, np.flatnonzero(pairs.misses[pattern] == 0)
            label = forest.vocabulary[forest.labels[last]]
            similar = [other for other in alike.get(tokens(label)[::2], []) if other != label]
            if label != HOLE and similar and len(holders):
                site, stranger = sites[[rng.choice(holders)]], rng.choice(batches)
                queries = {
                    "one similar label": _relabelled(model, forest, pattern, rng.choice(similar)),
                    "one missing node": _relabelled(model, forest, pattern, rng.choice(labels)),
                    "unrelated": model.embed(stranger.forest)[[rng.randrange(len(stranger.misses))]],
                }
                for name, query in queries.items():
                    found[name].append(int(energies(query, site)[0, 0]))
    return found


def _relabelled(model: Model, forest: Forest, tree: int, label: str) -> np.ndarray:
    """The embedding of one tree with another label on its last node."""
    labels = forest.labels.copy()
    labels[forest.starts[tree + 1] - 1] = len(forest.vocabulary)
    starts = forest.starts[tree : tree + 2]
    return model.embed(replace(forest, starts=starts, labels=labels, vocabulary=[*forest.vocabulary, label]))


def snippets(corpus: Path, repositories: list[str], rng: random.Random) -> Iterator[tuple[str, Path, range]]:
    """Disguised snippets, each with its file and the lines of its function."""
    paths = sorted(path for name in repositories for path in (corpus / name).rglob("*.py"))
    for path in rng.sample(paths, len(paths)):
        functions = [node for node in ast.walk(parse(path.read_bytes())) if isinstance(node, ast.FunctionDef)]
        if functions:
            function = rng.choice(functions)
            body = function.body[ast.get_docstring(function) is not None :]
            start = rng.randrange(max(len(body) - 2, 1))
            code = ast.Module(body[start : start + rng.randint(3, 5)], [])
            calls = [node for node in ast.walk(code) if isinstance(node, ast.Call)]
            nested = any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in ast.walk(code))
            if len(code.body) >= 3 and len(calls) >= 2 and any(call.args for call in calls) and not nested:
                _disguise(code, function, calls, rng)
                yield ast.unparse(code), path, range(function.lineno, function.end_lineno + 1)


def _disguise(code: ast.Module, function: ast.FunctionDef, calls: list[ast.Call], rng: random.Random) -> None:
    bound = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)} - {"self"}
    bound |= {
        node.id
        for node in ast.walk(function)
        if isinstance(getattr(node, "ctx", None), ast.Store) and isinstance(node, ast.Name)
    }
    names = {name: f"v{number}" for number, name in enumerate(sorted(bound))}
    for node in ast.walk(code):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    literals = [node for node in ast.walk(code) if isinstance(node, ast.Constant)]
    if literals and rng.random() < 0.5:
        literal = rng.choice(literals)
        literal.value = "changed" if isinstance(literal.value, str) else 977
    else:
        arguments = rng.choice([call.args for call in calls if call.args])
        arguments[rng.randrange(len(arguments))] = ast.Constant(977)


def finds_origin(engine: Engine, corpus: Path, code: str, path: Path, lines: range) -> bool:
    try:
        places = [similar.place for similar in engine.like(code, k=5).places]
    except InvalidRequest:
        return False
    return any(corpus / place.repository / place.path == path and place.line in lines for place in places)


def whole_functions(corpus: Path, repositories: list[str], rng: random.Random) -> Iterator[str]:
    paths = sorted(path for name in repositories for path in (corpus / name).rglob("*.py"))
    for path in rng.sample(paths, len(paths)):
        nodes = ast.walk(parse(data := path.read_bytes()))
        functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
        if calling := [
            each for each in functions if any(isinstance(node, ast.Call) for node in ast.walk(each))
        ]:
            function = rng.choice(calling)
            yield b"\n".join(data.splitlines()[function.lineno - 1 : function.end_lineno]).decode()


def is_contained(engine: Engine, code: str) -> bool:
    try:
        return any(not similar.lacks for similar in engine.like(code, k=1).places)
    except InvalidRequest:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("corpus", type=Path, help="the folder of repositories that was indexed")
    parser.add_argument("repositories", nargs="+", help="those that the model was not trained on")
    parser.add_argument("--snippets", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--language", default="python", help="snippets are tried only in Python")
    parser.add_argument("--model", type=Path, help="judge this model's patterns, not the index's")
    options = parser.parse_args()
    engine, rng = idiomary.open(options.index), random.Random(options.seed)
    corpus = engine.corpus(options.repositories, options.language)
    model = Model.load(
        options.model or options.index / "models" / f"{corpus.snapshot.manifest.model}.safetensors"
    )
    batches = grown_patterns(corpus, np.random.default_rng(options.seed), lambda *_: None)
    marks = mark(model, batches)
    print(f"{marks.patterns:,} grown patterns: recall {marks.recall:.4f}", end=", ")
    print(f"mean precision {marks.precision:.3f}, rank correlation {marks.rank_correlation:.3f}")
    print("median energy with 1, 2 and more parts lacking:", marks.energy_by_miss, "; near up to", model.near)
    print("median error of a count of near matches, by the model and by a fixed share:", end=" ")
    print(*(f"{each:.0%}" for each in near_count_errors(model, batches)))
    for name, values in miss_energies(model, batches, rng).items():
        print(f"median energy, {name}: {median(values):,.0f} ({len(values)} cases)")
    if options.language != "python" or not options.snippets:
        return
    cases = list(islice(snippets(options.corpus, options.repositories, rng), options.snippets))
    hits = sum(finds_origin(engine, options.corpus, *case) for case in cases)
    print(f"like finds the origin in its top five for {hits} of {len(cases)} snippets")
    pasted = list(islice(whole_functions(options.corpus, options.repositories, rng), options.snippets))
    contained = sum(is_contained(engine, code) for code in pasted)
    print(f"and a place that contains {contained} of {len(pasted)} functions")


if __name__ == "__main__":
    main()
