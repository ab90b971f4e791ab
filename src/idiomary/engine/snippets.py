"""Read a pasted snippet, which may be indented and usually lacks its imports."""

import textwrap

from idiomary.engine.extraction import extract
from idiomary.errors import InvalidRequest, UnreadableFile
from idiomary.sast.python.library import CONVENTIONS, is_library
from idiomary.sast.python.snippets import import_statement, unbound_names
from idiomary.sources import as_text
from idiomary.store.building import FileRecord
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

MAX_LENGTH = 100_000


def segment_of(code: str, corpus: Corpus) -> Segment:
    """The snippet as a segment of one file, with the imports that the corpus would give its free names."""
    if len(code) > MAX_LENGTH:
        raise InvalidRequest(f"the snippet has {len(code):,} characters, and the limit is {MAX_LENGTH:,}")
    code = textwrap.dedent(as_text(code).removeprefix("\ufeff"))
    try:
        unbound = unbound_names(code)
    except UnreadableFile as error:
        raise InvalidRequest(f"the snippet cannot be matched: {error}") from None
    imports = [
        import_statement(name, target)
        for name, is_called in unbound.items()
        if (target := _usual_meaning(name, is_called, corpus))
    ]
    # The first line keeps a coding comment in the snippet, which is already text, from taking effect.
    text = "; ".join(["pass", *imports]) + "\n" + code
    segment = extract([(FileRecord("", "snippet.py", "snippet", 0), text.encode())])
    if not len(segment.sites):
        reason = (
            "it is not valid Python" if segment.text("problem", 0) else "it calls nothing that has a name"
        )
        raise InvalidRequest(f"the snippet cannot be matched: {reason}")
    return segment


def _usual_meaning(name: str, is_called: bool, corpus: Corpus) -> str:
    """What the name is most often imported as, unless it is more often a variable."""
    meanings = corpus.aliases(name, "=")
    if not meanings:
        return name if is_library(name) and not is_called else CONVENTIONS.get(name, "") * (name != "df")
    return min(meanings, key=lambda target: (-meanings[target], target))
