"""Pair the index's calls with a compiler's, by file, line and last word, and count how they differ.

A call is right if `uses` of the compiler's callee would list it. It is wrong if the index names something
else, and missed if the index names nothing. One that the compiler does not see at all is wrong too.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from idiomary.sast.graph import UseKind
from idiomary.store.corpus import Corpus

Key = tuple[str, int, str]
Names = tuple[str, ...]


class Call(NamedTuple):
    """What a compiler says of one call."""

    path: str
    line: int  # where the whole expression starts
    word: str  # the callee's last name
    names: Names  # its full names, any of which is right; none if the compiler does not know it
    is_counted: bool = True  # whether it is the standard library's or the project's own
    end: int = 0  # its last line << 16, plus its end column; if given, it pairs calls in place of `word`


class Difference(NamedTuple):
    key: Key
    wanted: Names
    found: Names
    reference: str


@dataclass
class Tally:
    right: int = 0
    unjudged: int = 0
    wrong: list[Difference] = field(default_factory=list)
    missed: list[Difference] = field(default_factory=list)
    invented: list[Difference] = field(default_factory=list)  # calls that should not be counted ones

    @property
    def counted(self) -> int:
        return self.right + len(self.wrong) + len(self.missed)

    @property
    def precision(self) -> float:
        return self.right / max(self.right + len(self.wrong) + len(self.invented), 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.counted, 1)


def indexed_calls(corpus: Corpus, *, by_end: bool) -> dict[Key, list[tuple[Names, str]]]:
    """Each call's APIs, as a query finds them, and its reference."""
    found = defaultdict(list)
    graph = cache(lambda position, file: corpus.segments[position].graph(file))

    def _end(position: int, row: int) -> int:
        segment = corpus.segments[position]
        file = int(segment.site_files[row])
        stored = graph(position, file)
        end = stored.span(segment.sites["node"][row] - segment.first_nodes[file])[1]
        # Masking a secret moves the offsets below it, but not the lines.
        return int(
            (stored.source.count(b"\n", 0, end) + 1 << 16) + end - stored.source.rfind(b"\n", 0, end) - 1
        )

    for word in corpus.words():
        uses = corpus.word(word)
        for term in np.flatnonzero(uses.kinds == UseKind.CALL)[:, None]:
            meaning = uses.apis(term)[0], uses.references(term)[0].as_py()
            for position, rows in enumerate(uses.select(term)):
                for row in rows.tolist():
                    place = corpus.locate(position, row)
                    found[place.path, place.line, str(_end(position, row)) if by_end else word].append(
                        meaning
                    )
    return found


def compare(corpus: Corpus, compiled: Iterable[Call]) -> Tally:
    theirs, by_end = defaultdict(list), False
    for call in compiled:
        if by_end := bool(call.end):  # and a name may be another name's alias, which a query would follow
            aliased = [api for name in call.names for api in corpus.resolver.apis(name)[:1]]
            call = call._replace(names=(*call.names, *aliased))
        theirs[call.path, call.line, str(call.end or call.word)].append(call)
    ours, paths, tally = indexed_calls(corpus, by_end=by_end), {path for path, _, _ in theirs}, Tally()

    def is_counted(api: str) -> bool:
        return corpus.language.conventions.is_standard(api) or corpus.resolver.defines(api)

    for key in sorted(theirs.keys() | {key for key in ours if key[0] in paths}):
        left, unpaired = ours.get(key, []), []
        for call in theirs[key]:
            if same := next((each for each in left if set(each[0]) & set(call.names)), None):
                left.remove(same)
                tally.right += call.is_counted
            else:
                unpaired.append(call)
        left.sort(key=lambda each: bool(each[0]))  # what names an API is paired first
        for call in sorted(unpaired, key=lambda call: not (call.names and call.is_counted)):
            apis, reference = left.pop() if left else ((), "")
            difference = Difference(key, call.names, apis, reference)
            if not call.names:
                tally.unjudged += 1
            elif call.is_counted:
                (tally.wrong if apis else tally.missed).append(difference)
            elif any(map(is_counted, apis)):
                tally.invented.append(difference)
        tally.invented += [Difference(key, (), *each) for each in left if any(map(is_counted, each[0]))]
    return tally
