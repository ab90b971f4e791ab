"""The MCP tools' answers, as Markdown that fits a budget of tokens and names its sources."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from idiomary.engine.answers import (
    AskResponse,
    ContextResponse,
    Definition,
    InOneLanguage,
    Interpretation,
    SearchResponse,
    ShowResponse,
    SourceResponse,
    Use,
    UsesResponse,
)
from idiomary.engine.context.text import Budget, count_tokens, describe_api, describe_example, fenced
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import cite, language_note, marked_part, role_of
from idiomary.errors import NotFound

_LEAST_COST_OF_A_USE = 15
_ENDING_COST = 40  # kept back for the line that says how to go on


def fitted(budget: int, blocks: Iterable[str]) -> str:
    """Whole blocks only, since half an example misleads."""
    room, wanted = Budget(budget - _ENDING_COST), list(blocks)
    kept = list(filter(room.spend, wanted))
    if left_out := len(wanted) - len(kept):
        kept.append(f"A higher budget shows {left_out} more.\n")
    return "".join(kept)


def matches(answer: AskResponse, budget: int) -> str:
    blocks = []
    for match in answer.matches:
        where = match.source or (match.idiom and match.idiom.sources[0])
        seen = f", {'defined' if match.source else 'as'} at {cite(where)}" if where else ""
        possible = f", and {match.possible_uses} possible" if match.possible_uses else ""
        blocks.append(f"{describe_api(match)}Uses: {match.uses}{possible}{seen}\n")
    return fitted(budget, [*_choice(answer), *(blocks or [answer.note])])


def context(answer: ContextResponse, budget: int) -> str:
    """The text was already cut to the budget, so the note is added only where it fits."""
    if not answer.text:
        return fitted(budget, [*_choice(answer), answer.note])
    return "".join(filter(Budget(budget).spend, [answer.text, *_choice(answer)]))


def examples(answer: SearchResponse, budget: int) -> str:
    blocks = (
        describe_example(
            idiom,
            f"; idiom {idiom.id}; {idiom.support} of {answer.total_units} places have: {marked_part(idiom)}",
        )
        for idiom in answer.idioms
    )
    return fitted(budget, [*_heading(answer.apis, answer.total_uses), *_choice(answer), *blocks])


def uses(page: Callable[[int], UsesResponse], budget: int) -> str:
    """`page` lists up to some number of uses."""
    answer = page(budget // _LEAST_COST_OF_A_USE)
    heading = _heading(answer.apis, answer.total) + _choice(answer)
    if answer.possible_total:
        heading.insert(1, f"Possible, on receivers of unknown class: {answer.possible_total} more\n")
    heading = list(filter(Budget(budget - _ENDING_COST).spend, heading))
    while True:  # A shorter page has another token, which may be longer.
        token = answer.next_page_token
        ending = f'More with page_token "{token}".\n' if token else ""
        room = Budget(max(budget - count_tokens("".join(heading) + ending), 1))
        listed = list(takewhile(room.spend, map(_use, answer.uses)))
        if len(listed) == len(answer.uses):
            return "".join([*heading, *listed, ending])
        if not listed:
            return "".join(heading) + "A higher budget shows them.\n"
        answer = page(len(listed))


def _use(use: Use) -> str:
    mark = notation_of(use.language).comment
    return f"{cite(replace(use, line=use.name_line))}: {use.text}  {mark} {role_of(use)}\n"


def _choice(answer: InOneLanguage) -> list[str]:
    return [f"{note}\n"] if (note := language_note(answer, "language=")) else []


def _heading(apis: list[Interpretation], total: int) -> list[str]:
    if unknown := [api for api in apis if not api.api]:
        return [f"Nothing named {api.query} is used here. {_near(api)}\n" for api in unknown]
    together = " in the same function or class" if len(apis) > 1 else ""
    notes = [f"Uses of {' and '.join(api.api for api in apis)}{together}: {total}\n"]
    for api in apis:
        if api.hidden_uses and not api.uses:
            notes.append(f"The filters hide all {api.hidden_uses} uses of {api.api}\n")
        if api.alternatives:
            notes.append(f"{api.query} may also mean {', '.join(each.name for each in api.alternatives)}\n")
    return notes


def _near(api: Interpretation) -> str:
    return f"Near names: {', '.join(each.name for each in api.suggestions)}" if api.suggestions else ""


def definitions(answer: ShowResponse, budget: int) -> str:
    if not answer.definitions:
        return fitted(budget, [f"{answer.note} {_near(answer.api)}\n"])
    related = [f"See also {', '.join(answer.related)}\n"] if answer.related else []
    blocks = (block for each in answer.definitions for block in _definition(each))
    return fitted(budget, [*_choice(answer), *blocks, *related])


def _definition(definition: Definition) -> Iterator[str]:
    """The source comes last, since `read_source` can give it in parts."""
    yield f"## {definition.api}\nA {definition.kind}, at {cite(definition.place)}\n"
    if definition.signature and definition.kind != "variable":
        yield definition.signature + "\n"
    if definition.bases:
        yield f"Bases: {', '.join(definition.bases)}\n"
    if definition.documentation:
        yield fenced(definition.documentation, "text")
    for member in definition.fields + definition.members:
        yield f"- {member.kind} {member.signature}" + (f": {member.summary}\n" if member.summary else "\n")
    if definition.source:
        yield fenced(definition.source, notation_of(definition.place.language).lexer)


def lines(answer: SourceResponse, cell: int, first: int, last: int | None, budget: int) -> str:
    text = answer.text.removesuffix("\n").split("\n")
    if cell:
        starts = [each.first_line - 1 for each in answer.cells if each.number >= cell]
        if cell not in (each.number for each in answer.cells):
            raise NotFound(f"the file has no code cell {cell}")
        text = text[starts[0] : [*starts, len(text)][1]]
    wanted = [f"{number}: {line}\n" for number, line in enumerate(text[first - 1 : last], first)]
    if not wanted:
        return f"There are no such lines; the last is {len(text)}.\n"
    # The fence is paid for first, since it grows with the backticks that it holds.
    lexer = notation_of(answer.language).lexer
    fence = count_tokens(fenced("".join(wanted), lexer)) - count_tokens("".join(wanted))
    kept = list(takewhile(Budget(max(budget - _ENDING_COST - fence, 1)).spend, wanted))
    if not kept:
        return "A higher budget shows them.\n"
    ending = f"More with first_line {first + len(kept)}.\n" if len(kept) < len(wanted) else ""
    return fenced("".join(kept).removesuffix("\n"), lexer) + ending
