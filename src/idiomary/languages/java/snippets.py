"""Pasted lines of Java. A class that they do not import is taken for one of their own package."""

import re

from idiomary.languages.braces.snippets import Snippets
from idiomary.languages.java.conventions import is_class_name
from idiomary.languages.java.modules import analyse
from idiomary.sast.graph import Use
from idiomary.sast.references import last_word

_FRAMES = [("class Snippet { void snippet() {", "}}"), ("class Snippet {", "}")]
# What the analysis makes of a class or a member that nothing declares.
_STRAY = re.compile(r"(?:snippet(?:\.\w+\(\))?|<first>\[[^]]*\])\.(\w+)")


class _JavaSnippets(Snippets):
    def unbound_names(self, code: str) -> dict[str, list[Use]]:
        analysis = self._framed(code, "")[1]
        declared = {last_word(each.name) for each in analysis.definitions}
        found: dict[str, list[Use]] = {}
        for use in analysis.calls + analysis.other_uses:
            if use.reference.startswith("snippet.") and "()" in use.reference[:-1] and use.receiver:
                continue  # a member of a variable whose class is stray
            match = _STRAY.match(use.reference)
            if match and (name := match[1]) not in declared and (name[0].isupper() or not use.kind):
                found.setdefault(name, []).append(use)
        return found


def _import_statement(name: str, target: str) -> str:
    return f"import {'' if is_class_name(name) else 'static '}{target};"


SNIPPETS = _JavaSnippets(analyse, _FRAMES, _import_statement)
