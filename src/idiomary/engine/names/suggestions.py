"""What may have been meant by a name that nothing here has."""

from collections.abc import Iterator, Sequence
from itertools import islice

from idiomary.engine.names.ambiguity import Reader
from idiomary.engine.names.continuations import continuations
from idiomary.engine.names.meanings import Meaning
from idiomary.engine.names.parsing import EXACTLY
from idiomary.sast.references import last_word, root
from idiomary.store.corpus import Corpus
from idiomary.store.links import Reach

_NEAR_ENOUGH = 0.65
_MAX_COMPARED = 12
_MAX_ELSEWHERE = 5


def suggestions(corpus: Corpus, reader: Reader, name: str) -> Iterator[Meaning]:
    """The likeliest first. Later kinds of mistake are looked into only if they are asked for."""
    name = name.removeprefix(EXACTLY)
    owner, dot, word = name.rpartition(".")
    imports, usual = corpus.aliases(root(name), "="), corpus.language.conventions.usual_aliases
    if not name.startswith(".") and (imports or root(name) in usual or reader.meanings.known.is_module(name)):
        yield from continuations(corpus, reader, name + ".", _MAX_COMPARED)  # it is a module or a class
    if owner:
        yield from reader.meanings.on_variable(last_word(owner), word)[:1]
        begun = continuations(corpus, reader, name, _MAX_COMPARED)
        yield from sorted(begun, key=lambda meaning: len(meaning.name))
    vocabularies = (segment.terms.vocabulary for segment, _ in corpus.held)
    words = sorted({each for own in vocabularies for each in own.near(word, 1 - _NEAR_ENOUGH).to_pylist()})
    candidates = (words[number] for number in _nearest(word, words))
    near = list(islice((each for each in candidates if len(corpus.word(each).counts)), _MAX_COMPARED))
    if dot:
        yield from (meaning for other in near for meaning in reader.read(f"{owner}.{other}")[:1])
    if owner:
        yield from _under_near_owners(reader, owner, word)
    for other in near[:_MAX_ELSEWHERE]:
        yield from reader.read(other)[: 3 if other == word else 1]


def _under_near_owners(reader: Reader, owner: str, word: str) -> Iterator[Meaning]:
    """For `jsno.load`: the word is right, and what stands before it is mistyped."""
    uses, length = reader.meanings.word(word), owner.count(".") + 1
    owners = sorted(
        {".".join(api.split(".")[-length - 1 : -1]) for api in uses.by_api(uses.reached(Reach.REAL))}
        | {*uses.receivers(uses.every).unique().to_pylist()}
    )
    for number in _nearest(owner, owners)[:_MAX_ELSEWHERE]:
        yield from reader.read(f"{owners[number]}.{word}")[:1]


def _nearest(text: str, choices: Sequence[str]) -> list[int]:
    """The positions of the choices that are spelled much like a text, the nearest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    scored = process.extract(
        text,
        choices,
        processor=str.lower,
        scorer=OSA.normalized_similarity,
        score_cutoff=_NEAR_ENOUGH,
        limit=None,
    )
    return [number for _, number in sorted((-score, number) for _, score, number in scored)]
