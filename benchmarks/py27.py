"""Function Assistant's benchmark: find a function from its held-out description, in 27 projects.

Every component of a project is ranked, and ties score their expectation. Translation tables are trained on
the training sets, and the reranker's weights on the pooled validation sets. A component is documented by
its siblings' training descriptions and never by its own, which would tell that it was trained on. The shipped
model is not used: it has read later versions of some of these projects.

    python -m benchmarks.py27 FOLDER [--split valid] [--signatures-only]
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from idiomary.ask import decoding, reranking, translation
from idiomary.ask.assistant import Assistant
from idiomary.ask.components import Component, Pair
from idiomary.ask.extraction import traits_of
from idiomary.ask.indexing import GlossaryBuilder
from idiomary.ask.inventory import Inventory, ScopedGlossary
from idiomary.ask.model import Model
from idiomary.ask.words import distinct_terms, term
from idiomary.languages import DEFAULT
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions

Scorer = Callable[[str], Array]
Rows = list[tuple[str, int]]

SHORTLIST = 200
SIBLINGS = 3
L2_PENALTY = 1.0


@dataclass(frozen=True)
class Project:
    name: str
    components: list[Component]
    tokens: Array  # of all components, as the paper splits them
    holders: Array  # whose each token is
    splits: dict[str, Rows]

    @classmethod
    def read(cls, folder: Path) -> "Project":
        symbols = {squeezed(row["symbol"]): row["description"] for row in table(folder / "symbols.tsv")}
        rows = table(folder / "components.tsv")
        components = []
        for row in rows:
            details = " ".join(
                symbols.get(squeezed(each), "") for each in [row["class"], *row["args"].split()]
            )
            traits = traits_of(row["class"], row["name"], DEFAULT.conventions)
            components.append(
                Component(row["module"], row["class"], row["name"], row["args"], "", details, traits)
            )
        tokens = [split(row["tokens"]) for row in rows]
        splits = {
            name: [(row["description"], int(row["component_id"])) for row in table(folder / f"{name}.tsv")]
            for name in ("train", "valid", "test")
        }
        holders = np.repeat(np.arange(len(rows)), list(map(len, tokens)))
        return cls(folder.name, components, np.concatenate(tokens), holders, splits)

    def pairs(self, name: str) -> list[Pair]:
        return [Pair(text, self.components[number]) for text, number in self.splits[name]]

    def documented(self) -> "Project":
        """The nearest namesake's description is a summary. Other namesakes' and neighbours' are details."""
        namesakes, neighbours = defaultdict(list), defaultdict(list)
        for pair in self.pairs("train"):
            namesakes[pair.component.name].append(pair)
            neighbours[pair.component.module, pair.component.owner].append(pair)
        terms = {
            each: distinct_terms(each.signature, DEFAULT.conventions.stop_words) for each in self.components
        }

        def nearest(component: Component, pairs: list[Pair]) -> list[str]:
            own = terms[component]
            others = [(terms[other], text) for text, other in pairs if other is not component]
            others.sort(key=lambda other: -len(own & other[0]) / len(own | other[0]))
            return [text for _, text in others]

        components = []
        for each in self.components:
            summary, *more = nearest(each, namesakes[each.name]) or [""]
            nearby = nearest(each, neighbours[each.module, each.owner])
            details = " ".join([each.details, *more[:SIBLINGS], *nearby[:SIBLINGS]])
            components.append(replace(each, summary=summary, details=details))
        return replace(self, components=components)

    def summed(self, values: Array) -> Array:
        return np.bincount(self.holders, values, len(self.components))


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def squeezed(symbol: str) -> str:
    return symbol.lower().replace(" ", "").replace("_", "")


def split(text: str) -> Array:
    return np.array(list(map(term, text.split())), np.uint64)


def bag_of_words(project: Project, epochs: int = 3, rate: float = 0.1) -> Scorer:
    """A log-linear model whose features are pairs of a word and a component's token."""
    training = [(split(text), number) for text, number in project.splits["train"]]
    words = np.unique(np.concatenate([text for text, _ in training]))
    vocabulary, tokens = np.unique(project.tokens, return_inverse=True)
    weights = np.zeros((len(words) + 1, len(vocabulary)), np.float32)

    def scores(text: Array) -> Array:
        return project.summed(weights[positions(words, text)].sum(0)[tokens])

    for text, number in training * epochs:
        odds = np.exp((current := scores(text)) - current.max())
        error = (np.arange(len(odds)) == number) - odds / odds.sum()
        weights[positions(words, text)] += rate * np.bincount(tokens, error[project.holders])
    return lambda text: scores(split(text))


def term_match(project: Project) -> Scorer:
    return lambda text: project.summed(np.isin(project.tokens, split(text)))


def plain_translation(project: Project) -> Scorer:
    """The paper's Model 1: no stemming, smoothing or exact matches."""
    pairs = [
        (split(text), project.tokens[project.holders == number]) for text, number in project.splits["train"]
    ]
    learned = translation.train(pairs, smoothing=0, min_count=0)
    vocabulary, tokens = np.unique(project.tokens, return_inverse=True)
    lengths = np.bincount(project.holders, minlength=len(project.components)) + 1

    def scores(text: str) -> Array:
        total = np.zeros(len(lengths))
        for word, frequency in zip(split(text), learned.frequency(split(text)), strict=True):
            if frequency:  # which also stands in for the null source
                sources, probabilities = learned.row(word)
                given = np.append(probabilities, 0)[positions(sources, vocabulary)]
                total += np.log((project.summed(given[tokens]) + frequency) / lengths)
        return total

    return scores


def inventory_of(components: list[Component]) -> Inventory:
    """Each component is given a file of its own, in one repository."""
    builder = GlossaryBuilder()
    for file, component in enumerate(components):
        builder.add_component(file, component, DEFAULT.conventions)
    modules = pa.array([component.module for component in components], pa.string())
    return Inventory([ScopedGlossary(builder.build(), np.zeros(len(components), np.int32), modules)])


def assistants(projects: list[Project]) -> Iterator[Assistant]:
    """Each project's own table is added to one of all projects, as a user's is to the shipped one."""
    shared = Model.trained(
        [pair for project in projects for pair in project.pairs("train")], DEFAULT.conventions.stop_words
    )
    for project in projects:
        assistant = Assistant(inventory_of(project.components), shared, shortlist=SHORTLIST)
        yield assistant.translating(project.pairs("train"))


def decoder(assistant: Assistant) -> Scorer:
    return lambda text: decoding.channel(assistant.read(text), assistant.inventory)


def reranker(assistant: Assistant, weights: dict[str, float]) -> Scorer:
    """Components that are not proposed follow the others, in the decoder's order."""

    def scores(text: str) -> Array:
        total = decoder(assistant)(text).astype(float) - 1e4
        if proposal := assistant.propose(assistant.read(text)):
            total[proposal.numbers] = reranking.score(proposal.features, weights)
        return np.asarray(total)

    return scores


def measure(scorer: Scorer, rows: Rows) -> Array:
    """Acc@1, Acc@10 and MRR, in percent."""
    results = []
    for text, number in rows:
        scores = scorer(text)
        ranks = np.arange((scores > scores[number]).sum(), (scores >= scores[number]).sum()) + 1
        results.append([np.mean(ranks <= 1), np.mean(ranks <= 10), np.mean(1 / ranks)])
    return np.asarray(100 * np.mean(results, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--signatures-only", action="store_true", help="use no sibling's description")
    options = parser.parse_args()
    projects = [Project.read(path.parent) for path in sorted(options.folder.glob("*/components.tsv"))]
    projects = [project if options.signatures_only else project.documented() for project in projects]
    trained = list(assistants(projects))
    examples = [
        example
        for project, assistant in zip(projects, trained, strict=True)
        for example in assistant.examples(project.pairs("valid"))
    ]
    weights = reranking.fit(examples, {}, L2_PENALTY)
    print("| Project | Bag of words | Term match | Translation | Decoder | Reranker |\n" + "|---" * 6 + "|")
    results = []
    for project, assistant in zip(projects, trained, strict=True):
        scorers = [baseline(project) for baseline in (bag_of_words, term_match, plain_translation)]
        scorers += [decoder(assistant), reranker(assistant, weights)]
        results.append([measure(scorer, project.splits[options.split]) for scorer in scorers])
        show(project.name, results[-1])
    show("Mean", np.mean(results, 0))


def show(name: str, results: Array | list[Array]) -> None:
    cells = (" / ".join(f"{figure:.1f}" for figure in result) for result in results)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
