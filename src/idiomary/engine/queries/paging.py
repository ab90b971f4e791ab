"""Page tokens of `uses`. A token names the last use listed, so it holds while the index changes.

Lines mean nothing once a file is edited. A file that changed while it was half listed is therefore listed
again from its start: a use may then come twice, but none is left out.
"""

import re
from bisect import bisect_left, bisect_right
from urllib.parse import unquote

from xxhash import xxh32_hexdigest

from idiomary.errors import InvalidRequest
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus

# The repository and path, then the file's version, the line, and how many of that line's uses were listed.
# Only letters, digits and underscores are used, so a token needs no quoting in a shell or an address.
_TEXT = r"((?:[0-9A-Za-z]|_[0-9a-f]{2})+)"
_TOKEN = re.compile(rf"{_TEXT}__{_TEXT}(?:__([0-9a-f]{{1,8}})_([0-9]{{1,10}})_([0-9]{{1,10}}))?")


class Pages:
    """`sites` has pairs of a segment and a row, by repository, path and line."""

    def __init__(self, corpus: Corpus, sites: Array) -> None:
        self._corpus, self._sites = corpus, sites
        self._positions = range(len(sites))

    def start(self, token: str) -> int:
        """The position at which a token's page begins. A plain number is such a position."""
        if re.fullmatch(r"[0-9]{0,11}", token):
            return int(token or 0)
        if not (match := _TOKEN.fullmatch(token)):
            raise InvalidRequest("the page token is not one that `uses` gave")
        file, version = (_unescaped(match[1]), _unescaped(match[2])), match[3]
        first = bisect_left(self._positions, file, key=self._file)
        end = bisect_right(self._positions, file, key=self._file)
        if not version or first == end:
            return end
        if version != self._version(first):
            return first
        line, listed = int(match[4]), int(match[5])
        return min(
            bisect_left(self._positions, line, first, end, key=self._line) + listed,
            bisect_right(self._positions, line, first, end, key=self._line),
        )

    def token(self, start: int) -> str:
        """The token of the page that begins at a position after the first, or "" past the end."""
        if start >= len(self._sites):
            return ""
        file, line = self._file(start - 1), self._line(start - 1)
        token = "__".join(map(_escaped, file))
        if self._file(start) != file:
            return token
        first = bisect_left(self._positions, (file, line), key=lambda at: (self._file(at), self._line(at)))
        return f"{token}__{self._version(start)}_{line}_{start - first}"

    def _file(self, position: int) -> tuple[str, str]:
        location = self._corpus.locate(*self._sites[position].tolist())
        return location.repository, location.path

    def _line(self, position: int) -> int:
        """Counted through the whole file, also in a notebook."""
        number, row = self._sites[position]
        return int(self._corpus.segments[number].sites["line"][row])

    def _version(self, position: int) -> str:
        number, row = self._sites[position]
        segment = self._corpus.segments[number]
        return xxh32_hexdigest(segment.text("source", segment.site_files[row]))


def _escaped(text: str) -> str:
    return re.sub(rb"[^0-9A-Za-z]", lambda byte: b"_%02x" % ord(byte[0]), text.encode()).decode()


def _unescaped(text: str) -> str:
    return unquote(text.replace("_", "%"))
