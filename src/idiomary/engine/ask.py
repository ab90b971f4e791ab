"""Answer `ask`."""

from collections.abc import Collection
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from idiomary.ask.assistant import Assistant
from idiomary.ask.components import Trait
from idiomary.ask.inventory import Inventory
from idiomary.ask.naming import Answer, Naming
from idiomary.ask.question import MAX_WORDS, Question
from idiomary.engine.answers import Idiom, Place
from idiomary.engine.query import check_range
from idiomary.engine.search import place, search
from idiomary.errors import InvalidRequest, NotFound
from idiomary.sast.python import documentation
from idiomary.store.corpus import Corpus, Location

MAX_MATCHES = 50
MAX_LENGTH = 2000

_inventories: WeakKeyDictionary[Corpus, Inventory] = WeakKeyDictionary()


@dataclass(frozen=True)
class Match:
    api: str  # a name that `search` accepts
    signature: str = ""
    summary: str = ""
    source: Place | None = None  # where it is defined, if that is indexed
    uses: int = 0
    idiom: Idiom | None = None


@dataclass(frozen=True)
class AskResponse:
    matches: list[Match] = field(default_factory=list)
    note: str = ""  # why there is no match, or which part of the question was left unread


def assistant_for(corpus: Corpus) -> Assistant:
    """The default assistant, from which a custom one starts."""
    if corpus not in _inventories:
        _inventories[corpus] = Inventory.of(corpus)
    return Assistant(_inventories[corpus])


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
    reading = assistant.read(question)
    answers = Naming(corpus).answers(assistant.relevant(reading, libraries), k)
    matches = [_match(corpus, assistant.inventory, answer) for answer in answers]
    return AskResponse(matches, _note(reading, found=bool(matches)))


def _note(question: Question, *, found: bool) -> str:
    if found:
        return f"Only the first {MAX_WORDS} key words of the question were read." if question.is_cut else ""
    if unknown := [word.text[:40] for word in question.words if not len(word.holders)]:
        return (
            f"Nothing here matches the question. No name or docstring has the words: {', '.join(unknown)}. "
            "Ask in the language that the code is documented in."
        )
    return "Nothing here matches the question. Say what the function should do, and to what."


def _match(corpus: Corpus, inventory: Inventory, answer: Answer) -> Match:
    usage = search(corpus, [answer.api], 1, "exact")
    uses, idiom = usage.total_uses, next(iter(usage.idioms), None)
    definitions = [_definition(corpus, inventory, number) for number in inventory.defining(answer.definition)]
    if not definitions:
        return Match(answer.api, uses=uses, idiom=idiom)
    location, signature, summary = min(definitions)
    return Match(answer.api, signature, summary, place(corpus, location), uses, idiom)


def _definition(corpus: Corpus, inventory: Inventory, number: int) -> tuple[Location, str, str]:
    component, record = inventory.component(number), inventory.components.records[number]
    segment, file = corpus.segments[inventory.components.part(number)], int(record["file"])
    source = segment.source(file)
    location = Location(*segment.locate(file, source.count(b"\n", 0, record["start"]) + 1))
    signature = "" if component.traits & Trait.PROPERTY else documentation.signature(source, record["header"])
    if component.traits & Trait.CLASS:
        signature = signature.removesuffix(" -> None")
    return location, component.name + signature, component.summary
