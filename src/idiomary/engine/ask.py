"""Answer `ask`."""

from collections.abc import Collection
from itertools import islice

from idiomary import deadlines
from idiomary.ask.assistant import Assistant, Candidate
from idiomary.ask.components import Component, Trait, key
from idiomary.ask.inventory import Inventory
from idiomary.ask.model import shipped
from idiomary.ask.naming import Naming
from idiomary.ask.question import MAX_WORDS, Question
from idiomary.engine.answers import AskResponse, Match
from idiomary.engine.names.finding import find_named
from idiomary.engine.names.parsing import check_range
from idiomary.engine.names.readings import Names
from idiomary.engine.queries.search import idioms_of
from idiomary.engine.queries.uses import place
from idiomary.errors import InvalidRequest, NotFound
from idiomary.idioms.search.search import EXACT, Search
from idiomary.sast.references import last_word
from idiomary.store.corpus import Corpus, Location

MAX_MATCHES = 50
MAX_LENGTH = 2000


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


def ask(
    corpus: Corpus,
    question: str,
    k: int = 10,
    libraries: Collection[str] = (),
    assistant: Assistant | None = None,
) -> AskResponse:
    check_range("k", k, MAX_MATCHES)
    if not question.strip():
        raise InvalidRequest('ask a question, such as "read a csv file in chunks"')
    if len(question) > MAX_LENGTH:
        raise InvalidRequest(
            f"the question has {len(question):,} characters, and the limit is {MAX_LENGTH:,}"
        )
    assistant = assistant or assistant_for(corpus)
    libraries = [libraries] if isinstance(libraries, str) else libraries
    for library in libraries:
        if not assistant.inventory.in_libraries([library]).any():
            raise NotFound(
                f"no library named {library[:40]!r} is defined or called here; give a top-level import name"
            )
    deadlines.check()
    reading, inventory = assistant.read(question), corpus.derived(Inventory.of)
    candidates = assistant.relevant(reading, libraries)
    answers = corpus.derived(Naming).answers(candidates, k)
    matches = [_match(corpus, inventory, answer.api, answer.definition) for answer in answers]
    return AskResponse(matches, _caveats(reading, candidates[0]) if matches else _why_none(reading))


def fit_of_question(question: str, corpus: Corpus) -> float:
    """How well a question or a task suits a language; under 1 if it is surely about another."""
    return corpus.call_count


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


def _match(corpus: Corpus, inventory: Inventory, api: str, defined_as: str) -> Match:
    deadlines.check()
    uses = find_named(corpus, api)
    examples = list(islice(Search(uses, EXACT).examples(), 1)) if uses.parts else []
    api, idiom = uses.apis[0].name, next(iter(idioms_of(uses, examples)), None)
    definitions = [_definition(corpus, inventory, number) for number in inventory.defining(defined_as)]
    possible = sum(map(len, Names(corpus).possible(uses.apis[0])))
    if not definitions:
        return Match(api, uses=uses.total, idiom=idiom, possible_uses=possible)
    location, signature, summary = min(definitions)
    return Match(api, signature, summary, place(corpus, location), uses.total, idiom, possible)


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
