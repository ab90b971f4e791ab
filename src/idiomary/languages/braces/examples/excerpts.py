"""Cut an example from a file: whole statements with their enclosing headers, and the imports they need.

An excerpt always parses, alone or inside a function. A comment stands for whatever is left out.
"""

from collections.abc import Set
from contextlib import suppress

from idiomary.languages.braces.examples.drafts import Draft
from idiomary.languages.braces.examples.imports import needed_imports
from idiomary.languages.braces.examples.lines import joins, tidied
from idiomary.languages.braces.examples.shortening import STRINGS, shortenings
from idiomary.languages.braces.examples.splicing import Splicer
from idiomary.sast.excerpts import Excerpt, Home, TooLong, unmarked
from idiomary.sast.grammar import Grammar, Syntax
from idiomary.sast.graph import Graph, Import
from idiomary.sast.marks import Marks

_MAX_HOLDERS = 3  # that are added to make a piece parse
_NAMES = frozenset(["identifier", "type_identifier", "package_identifier", "shorthand_property_identifier"])
_DEFINING = ("_declaration", "_declarator", "_definition", "_spec")


class Cutter:
    def __init__(self, *grammars: Grammar) -> None:
        """Each grammar is tried in turn."""
        self._grammars = grammars

    def cut(
        self,
        graph: Graph,
        statements: Set[int],
        marked: Set[int],
        imports: list[Import],
        home: Home | None = None,
    ) -> Excerpt | None:
        """Print some statements, with some of their nodes marked. None if that is not valid.

        What cannot stand alone, such as a constructor, gets the header of the block round it.
        """
        marks, shown = Marks(graph, marked), set(statements)
        with suppress(RecursionError, TooLong):  # code that is hundreds of levels deep is no example
            for _ in range(_MAX_HOLDERS + 1):
                if 0 in shown:
                    break
                splicer = Splicer(graph, shown, marks)
                if excerpt := self._excerpt(
                    splicer.draft(), imports, [graph.span(each)[0] for each in shown]
                ):
                    return excerpt
                shown = shown | set(map(splicer.holder, shown))
        return None

    def _excerpt(self, draft: Draft, imports: list[Import], starts: list[int]) -> Excerpt | None:
        # An arrow function's object is a block if it stands alone, though the grammar lets it pass.
        if draft.text.startswith(b"{") or (root := self._parsed(draft.text)) is None:
            return None
        shortened = draft.edited(shortenings(draft, root))
        if shortened is not draft and (root := self._parsed(shortened.text)) is None:
            return None
        draft = shortened.edited(joins(shortened, root))
        code, shared = unmarked(tidied(draft.marked_text()))
        if (root := self._parsed(text := code.encode() + b"\n")) is None:
            return None
        free, shape = _survey(root, text)
        return Excerpt(code, shared, needed_imports(free, imports, min(starts), max(starts)), shape)

    def _parsed(self, text: bytes) -> Syntax | None:
        roots = (grammar.parse(text) for grammar in self._grammars)
        return next((root for root in roots if root is not None and not root.has_error), None)


def _survey(root: Syntax, text: bytes) -> tuple[set[str], str]:
    """The names that the code reads and does not define, and its tokens but variables and strings."""
    read, bound, shape = set(), set(), []
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.type
        if (
            kind.endswith(_DEFINING)
            and kind != "method_declaration"
            and (name := node.child_by_field_name("name"))
        ):
            bound.add(text[name.start_byte : name.end_byte])
        if node.child_count and (kind not in STRINGS or kind == "template_string"):
            pending += node.children
            continue
        start, end = node.byte_range
        word, is_member = (
            text[start:end],
            text[start - 1 : start] == b"." and text[start - 2 : start] != b"..",
        )
        if kind in _NAMES and not is_member:
            read.add(word)
        is_variable = (
            kind == "identifier" and not is_member and not word[:1].isupper() and text[end : end + 1] != b"("
        )
        if not is_variable and kind not in STRINGS and not kind.endswith(("comment", "fragment")):
            shape.append(word)
    return {name.decode() for name in read - bound}, b" ".join(shape).decode()
