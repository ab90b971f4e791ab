"""Pasted lines of Java. A class that they do not import is taken for one of their own package."""

import re

from idiomary.languages.braces.snippets import Snippets
from idiomary.languages.java.conventions import is_class_name
from idiomary.languages.java.modules import analyse
from idiomary.sast.graph import Use, UseKind
from idiomary.sast.references import last_word

# The grammar takes statements and methods outside any class, but no constructor.
_FRAMES = [("", ""), ("class Snippet {", "}")]
# What the analysis makes of a class or a member that nothing declares.
_STRAY = re.compile(r"(?:snippet(?:\.Snippet\(\))?|<first>\[[^]]*\])\.(?:([A-Z]\w*)|(\w+)$)")


class _JavaSnippets(Snippets):
    def unbound_names(self, code: str) -> dict[str, list[Use]]:
        analysis = self._framed(code, "")[1]
        declared = {last_word(each.name) for each in analysis.definitions}
        found: dict[str, list[Use]] = {}
        for use in analysis.calls + analysis.other_uses:
            match = _STRAY.match(use.reference)
            if (
                match
                and (name := match[1] or (use.kind == UseKind.CALL and match[2]))
                and name not in declared
            ):
                found.setdefault(name, []).append(use)
        return found


def _import_statement(name: str, target: str) -> str:
    return f"import {'' if is_class_name(name) else 'static '}{target};"


SNIPPETS = _JavaSnippets(analyse, _FRAMES, _import_statement)
