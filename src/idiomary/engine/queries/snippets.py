"""Read a pasted snippet, which may be indented and usually lacks its imports."""

import re
import textwrap
from collections import Counter
from itertools import islice

from idiomary import deadlines
from idiomary.engine.indexing.extraction import extract_stored
from idiomary.engine.like.parts import Parts
from idiomary.engine.names.terms import paths_to
from idiomary.errors import InvalidRequest, UnreadableFile
from idiomary.sast.graph import Use, UseKind
from idiomary.sast.references import last_word
from idiomary.sources import as_text
from idiomary.store.building import FileRecord
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

MAX_LENGTH = 100_000
_USES_TRIED = 20
_MAX_SHOWN = 80  # characters of a line
_ERROR_LINE = re.compile(r"syntax error near line (\d+)")
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def read_snippet(code: str, corpus: Corpus) -> tuple[Segment, str]:
    """The snippet as a segment of one file, and a sentence on any line that is not as the language wants."""
    if len(code) > MAX_LENGTH:
        raise InvalidRequest(f"the snippet has {len(code):,} characters, and the limit is {MAX_LENGTH:,}")
    code = textwrap.dedent(as_text(code).removeprefix("\ufeff"))
    segment, lines = _segment_of(code, corpus), code.rstrip().split("\n")
    if not (problem := segment.text("problem", 0)):
        return segment, ""
    if not (found := _ERROR_LINE.search(problem)):
        raise InvalidRequest(f"the snippet cannot be matched: {problem}")
    line = min(max(int(found[1]) - 1, 1), len(lines))  # the imports took the first
    if (straight := code.translate(_STRAIGHT)) != code:
        repaired = _segment_of(straight, corpus)
        if not repaired.text("problem", 0):
            curly = [number for number, text in enumerate(lines, 1) if text.translate(_STRAIGHT) != text]
            line = next((number for number in curly if number >= line), curly[-1])
            return repaired, f"Line {line} has curly quotes, which were read as straight ones."
    shown = segment.source(0).decode().split("\n")[line].strip()[:_MAX_SHOWN]  # with any secret masked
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
    words = set(islice((part.word for part in parts if part.word), _USES_TRIED))
    known = sum(bool(corpus.unfiltered.word(word).counts) for word in words) / (len(words) + 1)
    return known + (bool(words) and not segment.text("problem", 0))


def _segment_of(code: str, corpus: Corpus) -> Segment:
    """It gets the imports that the corpus would give its free names."""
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
        terms = corpus.unfiltered.word(word)
        columns = terms.kinds, terms.references, terms.receivers, terms.counts
        for kind, reference, receiver, count in zip(*columns, strict=True):
            if kind != UseKind.CALL:
                continue
            if receiver and receiver == variable:
                votes[""] += count
            elif "()" not in reference:
                votes.update({path: count for path in paths_to(reference) if path in meanings})
    return min([*meanings, ""], key=lambda target: (-votes[target], -meanings[target], target))
