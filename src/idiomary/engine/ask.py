"""Answer `ask`."""

import math
import re
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from itertools import islice

from idiomary import deadlines
from idiomary.ask.assistant import Assistant, Candidate
from idiomary.ask.components import Component, Trait, key
from idiomary.ask.inventory import Inventory
from idiomary.ask.model import shipped
from idiomary.ask.naming import NamedApi, Naming
from idiomary.ask.question import MAX_WORDS, Question
from idiomary.engine.answers import AskResponse, Idiom, Match, Place
from idiomary.engine.names.parsing import check_range
from idiomary.engine.names.readings import Names
from idiomary.engine.queries.search import idioms_of
from idiomary.engine.queries.uses import place
from idiomary.errors import InvalidRequest, NotFound
from idiomary.idioms.search.search import EXACT, Search
from idiomary.idioms.uses import find_uses
from idiomary.languages import LANGUAGES
from idiomary.sast.references import last_word
from idiomary.store.corpus import Corpus, Location

MAX_MATCHES = 50
MAX_LENGTH = 2000

# A language goes by its name, or else by these. "Go" and "node" are everyday words too.
_CALLED = {
    "go": r"golang|(?:in|with|using|for) go\b(?![.-]\w)|(?<=\w )(?-i:Go)|^go:",
    "typescript": r"typescript|javascript|node\.?js|(?:in|with|using) (?:js|ts|(?-i:Node))",
}
_COMPARED = 3  # of a language's answers
# The evidence for a language, beside the share of the question that its best answers account for.
_SCORE_FIT = 0.1  # for the reranker's score of the first
_WORDS_FIT = 0.1  # for the question's words being typical of its code
_SIZE_FIT = 0.15  # for ten times as much code. What every language can do is asked of the one most used.
_PROJECT_FIT = 100.0  # more than any other difference
_NO_ANSWER = 0.5
_RANKINGS_KEPT = 2

Ranking = tuple[Question, list[Candidate]]


def assistant_for(corpus: Corpus) -> Assistant:
    """The default assistant, from which a custom one starts."""
    return Assistant(corpus.derived(Inventory.of), shipped(corpus.language))


def component_named(corpus: Corpus, api: str) -> Component:
    """The component that a full name, public or not, stands for. Use it to make a `Pair`."""
    inventory = assistant_for(corpus).inventory
    numbers = inventory.defining(corpus.resolver.value(api))
    if numbers:
        return min(map(inventory.component, numbers), key=lambda component: component.signature)
    called = Component(
        corpus.language.conventions.namespace_of(api), "", last_word(api), traits=Trait.UNDEFINED
    )
    if key(called.module, called.name) not in inventory.keys:
        raise NotFound(f"nothing named {api!r} is defined or called here")
    return called


def _ranking(assistant: Assistant, text: str, libraries: Collection[str]) -> Ranking:
    for library in libraries:
        if not assistant.inventory.projects.in_libraries([library]).any():
            raise NotFound(
                f"no library named {library[:40]!r} is defined or called here; "
                "give a package's name as it is imported"
            )
    deadlines.check()
    question = assistant.read(text)
    return question, assistant.relevant(question, libraries)


def _ranker(corpus: Corpus) -> Callable[[str, tuple[str, ...]], Ranking]:
    """A question is ranked to choose its language. Its answer then starts from that ranking."""
    return lru_cache(_RANKINGS_KEPT)(partial(_ranking, assistant_for(corpus)))


class Inquiry:
    """A question that has been ranked. Examples take most of an answer's time, so each is found on demand."""

    def __init__(
        self,
        corpus: Corpus,
        question: str,
        libraries: Collection[str] = (),
        assistant: Assistant | None = None,
    ) -> None:
        if not question.strip():
            raise InvalidRequest('ask a question, such as "read a csv file in chunks"')
        if len(question) > MAX_LENGTH:
            raise InvalidRequest(
                f"the question has {len(question):,} characters, and the limit is {MAX_LENGTH:,}"
            )
        libraries = (libraries,) if isinstance(libraries, str) else tuple(libraries)
        rank = partial(_ranking, assistant) if assistant else corpus.derived(_ranker)
        self._corpus, (self.question, self.candidates) = corpus, rank(question, libraries)

    def answers(self, k: int) -> list[NamedApi]:
        return self._corpus.derived(Naming).answers(self.candidates, k)

    def note(self) -> str:
        return _caveats(self.question, self.candidates[0]) if self.answers(1) else _why_none(self.question)


class ExampleSource:
    """The examples of one API, best first. Each is cut and counted only when it is taken."""

    def __init__(self, corpus: Corpus, api: str) -> None:
        deadlines.check()
        self._names = Names(corpus)
        self.uses = find_uses(corpus, [self._names.in_full(api)])
        self._examples = Search(self.uses, EXACT).examples() if self.uses.parts else iter(())

    def count_possible(self) -> int:
        return sum(map(len, self._names.possible(self.uses.apis[0])))

    def take(self, count: int) -> list[Idiom]:
        return idioms_of(self.uses, list(islice(self._examples, count)))


def ask(
    corpus: Corpus,
    question: str,
    k: int = 10,
    libraries: Collection[str] = (),
    assistant: Assistant | None = None,
) -> AskResponse:
    check_range("k", k, MAX_MATCHES)
    inquiry = Inquiry(corpus, question, libraries, assistant)
    matches = [_match(corpus, answer) for answer in inquiry.answers(k)]
    return AskResponse(matches, inquiry.note(), language=corpus.language.name)


def describe(corpus: Corpus, defined_as: str) -> tuple[str, str, Place] | None:
    """The signature, the summary and the place of a component."""
    inventory = corpus.derived(Inventory.of)
    if not (numbers := inventory.defining(defined_as)):
        return None
    location, signature, summary = min(_definition(corpus, inventory, number) for number in numbers)
    return signature, summary, place(corpus, location)


def fit_of_question(question: str, corpus: Corpus, libraries: Collection[str] = ()) -> float:
    """A language or a project that it names decides, and then its best answers. Under 1 if there is none."""
    named = [name for name in LANGUAGES if re.search(rf"(?i)\b(?:{_CALLED.get(name, name)})(?!\w)", question)]
    if named and corpus.language.name not in named:
        return 0
    try:
        inquiry = Inquiry(corpus, question, libraries)
    except NotFound:
        return 0
    if not (best := inquiry.candidates[:_COMPARED]):
        return _NO_ANSWER
    projects = inquiry.question.projects
    evidence = (
        min(max(each.relevance for each in best), 1)
        + _SCORE_FIT * best[0].score
        + _WORDS_FIT * sum(word.typicality for word in inquiry.question.words)
        + _SIZE_FIT * math.log10(corpus.call_count + 1)
        + (_PROJECT_FIT if projects and projects.members[best[0].number] else 0)
    )
    return 1 + math.exp(evidence)


def _caveats(question: Question, best: Candidate) -> str:
    notes = [f"Only the first {MAX_WORDS} key words of the question were read."] if question.is_cut else []
    if (projects := question.projects) and not projects.members[best.number]:
        notes.append(f"Nothing in {' or '.join(projects.names)} matches, so these are from elsewhere.")
    return " ".join(notes)


def _why_none(question: Question) -> str:
    if unknown := [word.text[:40] for word in question.words if not len(word.holders)]:
        return (
            f"Nothing here matches the question. No name or docstring has the words: {', '.join(unknown)}. "
            "Ask in the language that the code is documented in."
        )
    return "Nothing here matches the question. Say what the function should do, and to what."


def _match(corpus: Corpus, answer: NamedApi) -> Match:
    examples = ExampleSource(corpus, answer.api)
    uses, idiom = examples.uses, next(iter(examples.take(1)), None)
    signature, summary, source = describe(corpus, answer.definition) or ("", "", None)
    return Match(uses.apis[0].name, signature, summary, source, uses.total, idiom, examples.count_possible())


def _definition(corpus: Corpus, inventory: Inventory, number: int) -> tuple[Location, str, str]:
    component, record = inventory.component(number), inventory.components.records[number]
    segment, file = corpus.segments[inventory.components.glossary_number(number)], int(record["file"])
    source = segment.source(file)
    location = Location(*segment.locate(file, source.count(b"\n", 0, record["start"]) + 1))
    signature = (
        ""
        if component.traits & Trait.PROPERTY
        else corpus.language.documentation.signature(source, record["header"])
    )
    if component.traits & Trait.CLASS:
        signature = signature.removesuffix(corpus.language.conventions.no_result)
    return location, component.name + signature, component.summary
