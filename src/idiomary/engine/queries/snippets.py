"""Read a pasted snippet, which may be indented and usually lacks its imports."""

import textwrap
from collections import Counter

from idiomary import deadlines
from idiomary.engine.indexing.extraction import extract_stored
from idiomary.engine.names.terms import paths_to
from idiomary.errors import InvalidRequest, UnreadableFile
from idiomary.sast.graph import Use, UseKind
from idiomary.sast.references import last_word
from idiomary.sources import as_text
from idiomary.store.building import FileRecord
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

MAX_LENGTH = 100_000
_CALLS_TRIED = 20


def segment_of(code: str, corpus: Corpus) -> Segment:
    """The snippet as a segment of one file, with the imports that the corpus would give its free names."""
    if len(code) > MAX_LENGTH:
        raise InvalidRequest(f"the snippet has {len(code):,} characters, and the limit is {MAX_LENGTH:,}")
    code = textwrap.dedent(as_text(code).removeprefix("\ufeff"))
    try:
        unbound = corpus.language.snippets.unbound_names(code)
    except UnreadableFile as error:
        raise InvalidRequest(f"the snippet cannot be matched: {error}") from None
    meanings = {
        name: target for name, calls in unbound.items() if (target := _usual_meaning(name, calls, corpus))
    }
    text = corpus.language.snippets.with_imports(code, meanings)
    record = FileRecord("", "snippet", "snippet", 0, language=corpus.language.name)
    segment = extract_stored([(record, text)])
    if not segment.call_count:
        reason = (
            f"it is not valid {corpus.language.title}"
            if segment.text("problem", 0)
            else "it calls nothing that has a name"
        )
        raise InvalidRequest(f"the snippet cannot be matched: {reason}")
    return segment


def fit_of_snippet(code: str, corpus: Corpus) -> float:
    """How well a snippet suits a language: 1 or more if it is valid there, and more for each known call."""
    try:
        segment = segment_of(code, corpus)
    except InvalidRequest:
        return 0
    words = {segment.word_at(row) for row in range(min(segment.call_count, _CALLS_TRIED))}
    known = sum(bool(corpus.unfiltered.word(word).counts) for word in words) / (len(words) + 1)
    return known + (not segment.text("problem", 0))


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
