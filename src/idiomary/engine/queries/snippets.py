"""Read a pasted snippet, which may be indented and usually lacks its imports."""

import re
import textwrap
from collections import Counter
from itertools import islice

import numpy as np

from idiomary import deadlines
from idiomary.engine.indexing.extraction import extract_stored
from idiomary.engine.like.parts import Part, Parts
from idiomary.engine.queries.pasting import unwrapped, with_plain_spaces, with_straight_quotes
from idiomary.errors import InvalidRequest, UnreadableFile
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Use, UseKind
from idiomary.sast.references import last_word, paths_to
from idiomary.sast.secrets import mask
from idiomary.store.building import FileRecord
from idiomary.store.corpus import Corpus
from idiomary.store.links import Reach
from idiomary.store.segment import Segment

MAX_LENGTH = 100_000
_USES_TRIED = 20
_MAX_SHOWN = 80  # characters of a line
_ERROR_LINE = re.compile(r"syntax error near line (\d+)")


def read_snippet(code: str, corpus: Corpus) -> tuple[Segment, str]:
    """The snippet as a segment of one file, and a sentence on any line that is not as the language wants."""
    if len(code) > MAX_LENGTH:
        raise InvalidRequest(f"the snippet has {len(code):,} characters, and the limit is {MAX_LENGTH:,}")
    code = unwrapped(code)
    segment = _segment_of(code, corpus)
    # Odd spaces and quotes are right in a string, so they are replaced only in code that does not parse.
    if segment.text("problem", 0) and (spaced := with_plain_spaces(code)) != code:
        code, segment = spaced, _segment_of(spaced, corpus)
    if not (problem := segment.text("problem", 0)):
        return segment, ""
    if not (found := _ERROR_LINE.search(problem)):
        raise InvalidRequest(f"the snippet cannot be matched: {problem}")
    lines = mask(code.rstrip(), corpus.language.conventions.lexer).split("\n")
    line = min(max(int(found[1]) - 1, 1), len(lines))  # the imports took the first
    if (straight := with_straight_quotes(code)) != code:
        repaired = _segment_of(straight, corpus)
        if not repaired.text("problem", 0):
            curly = [n for n, text in enumerate(code.split("\n"), 1) if with_straight_quotes(text) != text]
            line = next((number for number in curly if number >= line), curly[-1])
            return repaired, f"Line {line} has curly quotes, which were read as straight ones."
    shown = lines[line - 1].strip()[:_MAX_SHOWN]
    return (
        segment,
        f"Line {line} is not valid {corpus.language.title}, so some code may have been missed: {shown}",
    )


def fit_of_snippet(code: str, corpus: Corpus) -> float:
    """How well a snippet suits a language: 1 or more if it is valid there, and more for each known use."""
    try:
        segment, _ = read_snippet(code, corpus)
    except InvalidRequest:
        return 0
    parts = Parts(segment, 0).between(0, len(segment.nodes))
    uses = {part.word: part for part in islice((part for part in parts if part.word), _USES_TRIED)}
    known = sum(len(corpus.unfiltered.word(word).counts) > 0 for word in uses)
    known += sum(_is_of_a_library(use, corpus.language.conventions) for use in uses.values())
    return known / (2 * len(uses) + 1) + (bool(uses) and not segment.text("problem", 0))


def _is_of_a_library(use: Part, conventions: Conventions) -> bool:
    """Most languages have a `load` and a `parse`, but `json.load` and `JSON.parse` each belong to one."""
    libraries = (conventions.library_of(name) for name in use.spellings if name.find(".") > 0)
    return any(each in conventions.builtins or conventions.is_known_library(each) for each in libraries)


def _segment_of(code: str, corpus: Corpus) -> Segment:
    """It gets the imports that the corpus would give its free names."""
    code = textwrap.dedent(code)
    try:
        unbound = corpus.language.snippets.unbound_names(code)
    except UnreadableFile as error:
        raise InvalidRequest(f"the snippet cannot be matched: {error}") from None
    meanings = {
        name: target for name, calls in unbound.items() if (target := _usual_meaning(name, calls, corpus))
    }
    text = corpus.language.snippets.with_imports(code, meanings)
    return extract_stored([(FileRecord("", "snippet", "snippet", 0, language=corpus.language.name), text)])


def _usual_meaning(name: str, calls: list[Use], corpus: Corpus) -> str:
    """What the name stands for where the corpus makes the same calls, or "" if that is mostly a variable."""
    deadlines.check()
    meanings = corpus.aliases(name, "=")
    if not meanings:
        is_called = any(call.word == name for call in calls)
        conventions = corpus.language.conventions
        if conventions.is_known_library(name) and not is_called:
            return name
        usual = conventions.usual_aliases.get(name, "")
        return "" if conventions.is_class_name(last_word(usual)) else usual  # `df` is an instance
    votes: Counter[str] = Counter()
    for word, variable in {(call.word, call.receiver) for call in calls}:
        deadlines.check()
        uses = corpus.unfiltered.word(word)
        called = np.flatnonzero(uses.kinds == UseKind.CALL)
        on_variable = np.intersect1d(called, uses.on_variable(variable), True) if variable else called[:0]
        votes[""] += uses.count(on_variable)
        direct = uses.reached(Reach.DIRECT, np.setdiff1d(called, on_variable, True))
        for reference, count in uses.tally(uses.references(direct), direct).items():
            votes.update({path: count for path in paths_to(reference) if path in meanings})
    return min([*meanings, ""], key=lambda target: (-votes[target], -meanings[target], target))
