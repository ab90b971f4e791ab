"""Print one statement of a graph by filling its holes, with `...` for long parts outside the pattern."""

import keyword
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from idiomary.languages.python.parsing import STRING
from idiomary.sast import kinds, layout, slots
from idiomary.sast.graph import Graph
from idiomary.sast.labels import BOUND, label_id
from idiomary.sast.layout import BREAK, CLOSERS, ELLIPSIS, OPENERS, SPACE, Token

_TOKEN = re.compile(rf"[a-zA-Z]{{0,2}}(?:{STRING})|(?:\s|\\\n|#[^\n]*)+|\w+|->|[-+*/%&|^@<>!=:]*=|.")
_DEF, _CLASS = Token("def", True), Token("class", True)
_COMMA = Token(",")
_MAX_RECEIVER = 100
_MAX_ITEMS = 6
_OWN_NAMES = (kinds.VARIABLE, kinds.BINDING, kinds.TEMPLATE)
_DELETE, _BOUND = label_id("del #"), label_id(BOUND)
_NEVER_ELIDED = (kinds.KEYWORD, kinds.FRAGMENT, kinds.NAME, kinds.VARIABLE)
_HEADED = (kinds.STATEMENT, kinds.BLOCK, kinds.UNIT)


@dataclass
class Printer:
    graph: Graph
    shared: Set[int]  # the pattern's nodes
    kept: Set[int]  # those, and everything above them
    limit: int  # the longest part outside the pattern that is shown, in bytes
    terse: bool  # whether long lists keep only the items that hold part of the pattern

    def tokens(self, node: int) -> list[Token]:
        graph = self.graph
        kind, slot = graph.kind(node), graph.slot(node)
        start, end = graph.span(node)
        is_long = end - start > (_MAX_RECEIVER if slot == slots.RECEIVER else self.limit)
        is_table = kind == kinds.COLLECTION and not graph.children(node)  # no pattern sees inside one
        if is_long and (node not in self.kept or is_table) and (elided := self._elided(node)):
            return elided
        if kind in (kinds.LITERAL, kinds.TEMPLATE):
            return self._string(node)
        if kind in (kinds.BLOCK, kinds.UNIT):
            return self._header(node, list(graph.template(node, in_header=True)))
        template = list(graph.template(node))
        if (
            self.terse
            and not self._is_target(node)
            and kind in (kinds.CALL, kinds.COLLECTION)
            and (items := self._kept_items(node, template))
        ):
            return items
        line = self._fill(node, template)
        # `(x,)` and `a[x,]` need their comma.
        is_single = kind != kinds.CALL and len(template) == (5 if kind == kinds.SUBSCRIPT else 3)
        if len(line) > 3 and line[-3].is_one_of((",",)) and line[-2] == BREAK and not is_single:
            del line[-3]
        return line

    def _fill(self, node: int, template: list[str | int]) -> list[Token]:
        return [
            token
            for part in template
            for token in (self._own(node, part) if isinstance(part, str) else self.tokens(part))
        ]

    def _own(self, node: int, text: str) -> Sequence[Token]:
        kind = self.graph.kind(node)
        is_own_name = kind in _OWN_NAMES and (kind != kinds.BINDING or self.graph.label(node) == _BOUND)
        return _marked(text, node in self.shared and not is_own_name, kind in _HEADED)

    def _string(self, node: int) -> list[Token]:
        """A literal is printed as it was written, since white space in it is content."""
        line = []
        for part in self.graph.template(node):
            if isinstance(part, str):
                line.append(Token(part, node in self.shared and self.graph.kind(node) == kinds.LITERAL, True))
            else:
                inner = (
                    layout.one_line(self.tokens(part))
                    if part in self.kept
                    else [Token(self.graph.text(part))]
                )
                line += [token._replace(inert=True) for token in inner]
        if node not in self.kept and any("\n" in token.text for token in line):
            return [ELLIPSIS]
        return line

    def _header(self, node: int, template: list[str | int]) -> list[Token]:
        """A block up to its colon. Line breaks outside brackets, which follow decorators, are kept."""
        line: list[Token] = []
        level = 0
        twin = self.graph.twin(node)  # a member's name is part of its statement's label
        is_named = twin in self.shared and self.graph.label(twin) != self.graph.label(node)
        for part in template:
            if isinstance(part, int):
                line += self.tokens(part)
                continue
            for word in _split(part):
                token = self._own(node, word)[0]
                if is_named and node in self.shared and line[-2:-1] in ([_DEF], [_CLASS]):
                    token = token._replace(shared=True)
                level += token.is_one_of(OPENERS) - token.is_one_of(CLOSERS)
                if (
                    token.is_one_of(CLOSERS)
                    and line[-2:]
                    and line[-1] == BREAK
                    and line[-2].is_one_of((",",))
                ):
                    del line[-2]
                after_decorator = token == BREAK and not level and self.graph.kind(node) == kinds.UNIT
                line.append(END_OF_LINE if after_decorator else token)
                if word == ":" and not level:
                    return line
        return line

    def _is_target(self, node: int) -> bool:
        """Whether the node is assigned to or deleted, alone or as an element. `...` can be neither."""
        graph = self.graph
        while graph.slot(node) != slots.TARGET and graph.label(graph.parent(node)) == _TUPLE:
            node = graph.parent(node)
        return graph.slot(node) == slots.TARGET or graph.label(graph.parent(node)) == _DELETE

    def _elided(self, node: int) -> list[Token]:
        """What stands for a long part, or nothing if the code needs it to parse or to make sense."""
        graph = self.graph
        kind, slot = graph.kind(node), graph.slot(node)
        if slot == slots.RECEIVER:
            return [Token("("), ELLIPSIS, Token(")")]
        if slot == slots.DECORATOR or kind in _NEVER_ELIDED or self._is_target(node):
            return []
        if kind == kinds.CALL:
            head = self._head(node, list(graph.template(node)))
            if head and layout.width(head) <= _MAX_RECEIVER // 2:
                return [*head, ELLIPSIS, Token(")")]
        start, end = graph.span(node)
        first, last = chr(graph.source[start]), chr(graph.source[end - 1])
        if kind == kinds.COLLECTION and first + last in ("[]", "{}") and graph.label(node) != _TUPLE:
            return [Token(first), ELLIPSIS, Token(last)]
        return [ELLIPSIS]

    def _head(self, node: int, template: list[str | int]) -> list[Token]:
        """A call or a collection up to the bracket that opens its items."""
        has_receiver = (
            len(template) > 1 and self.graph.slot(node + 1) == slots.RECEIVER and node + 1 in template
        )
        before = self._fill(node, template[:2]) if has_receiver else []
        own = self._own(node, str(template[2 * has_receiver]))
        opener = next((index for index, token in enumerate(own) if token.is_one_of(OPENERS)), None)
        head = [] if opener is None else [*before, *own[: opener + 1]]
        balance = sum(token.is_one_of(OPENERS) - token.is_one_of(CLOSERS) for token in head)
        return (
            layout.one_line(head)
            if balance == 1 and (len(head) > 1 or self.graph.kind(node) != kinds.CALL)
            else []
        )

    def _kept_items(self, node: int, template: list[str | int]) -> list[Token]:
        graph = self.graph
        children = [part for part in template if isinstance(part, int) and graph.slot(part) != slots.RECEIVER]
        is_comprehension = any(graph.slot(child) == slots.TARGET for child in children)
        if len(children) <= _MAX_ITEMS or is_comprehension or not (line := self._head(node, template)):
            return []
        items: list[list[int]] = []
        for child in children:
            if items and len(items[-1]) == 1 and graph.slot(items[-1][0]) == slots.KEY:
                items[-1].append(child)
            else:
                items.append([child])
        is_mapping = graph.label(node) == _DICTIONARY
        gap = [ELLIPSIS, Token(":"), SPACE, ELLIPSIS] if is_mapping else [ELLIPSIS]
        positional: list[list[Token]] = []
        named: list[list[Token]] = []
        for item in items:
            if not self.kept.isdisjoint(item):
                printed = self.tokens(item[0]) + (
                    [Token(":"), SPACE, *self.tokens(item[1])] if item[1:] else []
                )
                (named if graph.slot(item[0]) == slots.KEYWORD else positional).append(printed)
            elif positional[-1:] != [gap]:  # before the keywords, where `...` is allowed
                positional.append(gap)
        closer = Token(CLOSERS[OPENERS.index(line[-1].text)], line[-1].shared)
        for printed in positional + named:
            line += [*printed, _COMMA, SPACE]
        return [*line[:-2], closer]


END_OF_LINE = Token("\r")
_TUPLE, _DICTIONARY = label_id("(#, #)"), label_id("{#: #}")


@lru_cache(maxsize=2048)  # most texts are the same few brackets, commas and names
def _marked(text: str, shared: bool, is_headed: bool) -> tuple[Token, ...]:
    return tuple(
        Token(word, shared and word not in (" ", "\n", ",") and (not is_headed or _is_structure(word)))
        for word in _split(text)
    )


def _split(text: str) -> Iterator[str]:
    """Split source text. White space and comments become one space, or one line break if they hold one."""
    for token in map(re.Match.group, _TOKEN.finditer(text)):
        if token[0].isspace() or token[0] in "#\\":
            yield "\n" if "\n" in token else " "
        else:
            yield token


def _is_structure(word: str) -> bool:
    """Whether a word of a statement is its syntax, and not a name or a type that this place chose."""
    return keyword.iskeyword(word) or word == "@" or word.endswith("=")
