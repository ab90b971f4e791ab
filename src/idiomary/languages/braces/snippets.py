"""How pasted lines become a file: they get the first frame, such as a function, in which they parse."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from idiomary.sast.graph import Analysis, Use
from idiomary.sast.unbound import unbound_in

# A snippet's own package line and imports, with any comments among them. No frame may hold these.
_HEAD = re.compile(
    r"""(?>(?>\s|//[^\n]*|/\*.*?\*/)*+
    (?:package[ ][\w.]+;?|import\s*\([^()]*\)(?=\s*\n)
    |import\b(?![(.])(?>\{[^{}]*\}|[^\n;])*+;?))*+""",
    re.VERBOSE | re.DOTALL,
)
_PACKAGE = re.compile(r"^[ \t]*package [\w.]+;?", re.MULTILINE)


@dataclass(frozen=True)
class Snippets:
    analyse: Callable[[str, str, str], Analysis]
    frames: Sequence[tuple[str, str]]  # what goes before the lines and after them, on one line each
    import_statement: Callable[[str, str], str]  # from a name and its meaning
    preamble: str = ""  # what a file must begin with

    def unbound_names(self, code: str) -> dict[str, list[Use]]:
        return unbound_in(self._framed(code, "")[1])

    def with_imports(self, code: str, meanings: dict[str, str]) -> str:
        return self._framed(code, " ".join(map(self.import_statement, meanings, meanings.values())))[0]

    def _framed(self, code: str, imports: str) -> tuple[str, Analysis]:
        """Each line of the code lies one line further down. If no frame fits, the first serves."""
        head = match[0] if (match := _HEAD.match(code)) else ""
        body = code[len(head) :]
        head = _PACKAGE.sub("", head, count=1)
        joint = "" if head.rstrip()[-1:] in ("", ";") else ";"
        tried = []
        for before, after in [*self.frames, ("", "")]:
            text = f"{self.preamble} {imports}\n{head}{joint}{before}{body}\n{after}\n"
            tried.append((text, self.analyse(text, "snippet", "")))
            if not tried[-1][1].error_line:
                return tried[-1]
        return tried[0]
