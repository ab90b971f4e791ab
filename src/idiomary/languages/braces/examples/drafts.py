"""Text that can be edited without losing track of which bytes are marked."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from idiomary.sast.excerpts import END_MARK, MARK

# What a byte is. An essential one lies in a statement that was chosen, inside a function in an expression.
PLAIN, ESSENTIAL, MARKED, INSERTED = range(4)
GAP = b"/* ... */"  # becomes a line comment if it ends up alone on its line
_MARKED_RUN = re.compile(b"(%c+)" % MARKED)


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes = b""


class Draft(NamedTuple):
    text: bytes
    roles: bytes  # of each byte

    @classmethod
    def plain(cls, text: bytes, role: int = PLAIN) -> "Draft":
        return cls(text, bytes([role]) * len(text))

    @classmethod
    def joined(cls, drafts: list["Draft"]) -> "Draft":
        return cls(b"".join(each.text for each in drafts), b"".join(each.roles for each in drafts))

    def part(self, start: int, end: int) -> "Draft":
        return Draft(self.text[start:end], self.roles[start:end])

    def has(self, role: int, start: int, end: int) -> bool:
        return self.roles.find(role, start, end) >= 0

    def edited(self, edits: Iterable[Edit]) -> "Draft":
        """An edit that begins inside an earlier one is ignored."""
        parts, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if start >= done:
                parts += [self.part(done, start), Draft.plain(text, INSERTED)]
                done = end
        return Draft.joined([*parts, self.part(done, len(self.text))]) if parts else self

    def marked_text(self) -> str:
        pieces, done = [], 0
        for run in _MARKED_RUN.finditer(self.roles):
            start, end = run.span()
            pieces += [self.text[done:start].decode(), MARK, self.text[start:end].decode(), END_MARK]
            done = end
        return "".join([*pieces, self.text[done:].decode()])
