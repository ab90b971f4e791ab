"""The commands `search` and `uses`."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from idiomary.cli.options import FOUND, NOTHING, Commands, add_count, add_query, querying, report
from idiomary.cli.terminal import example, place, safe, say, shows_styles
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import counted, marked_part, order_of, role_of

if TYPE_CHECKING:
    from idiomary.engine.answers import ApiCount, Idiom, Interpretation, SearchResponse, Stage, UsesResponse

_BAR = 24
_APIS = "names such as json.load, np.mean, df.groupby or .groupby"


def register(commands: Commands) -> None:
    parser = add_query(commands, "search", search)
    _add_apis(parser)
    add_count(parser, "idioms", 10)
    parser.add_argument(
        "--method", metavar="exact|neural",
        help="exact, the default, needs no model; neural is the paper's beam search",
    )  # fmt: skip
    parser.add_argument("--explain", action="store_true", help="also show reusability and diversity by size")
    parser = add_query(commands, "uses", uses)
    _add_apis(parser)
    parser.add_argument(
        "--limit", metavar="N", type=int, default=100, help="the most uses to list (default: 100)"
    )
    parser.add_argument("--idiom", metavar="ID", help="list only the uses behind this idiom")
    parser.add_argument("--page-token", metavar="TOKEN", default="", help="go on from an earlier answer")
    parser.add_argument(
        "--possible", action="store_true", help="also list, marked, the uses on receivers of unknown class"
    )


def _add_apis(parser: ArgumentParser) -> None:
    parser.add_argument("apis", metavar="API", nargs="+", help=_APIS)
    parser.add_argument(
        "--kind", metavar="KIND", action="extend", type=lambda text: text.split(","), default=[],
        help="only this kind of use: call, decorator, subclass, override or reference; repeatable",
    )  # fmt: skip


def search(options: Namespace) -> int:
    """Show how one API is used, or several together."""
    with querying(options) as (engine, filters):
        answer = engine.search(
            options.apis,
            k=options.k,
            method=options.method,
            explain=options.explain,
            kinds=options.kind,
            **filters,
        )
    report(options, answer, _show_idioms)
    return FOUND if answer.idioms else NOTHING


def uses(options: Namespace) -> int:
    """List the uses of an API, or those behind one idiom."""
    with querying(options, compiles=bool(options.idiom)) as (engine, filters):
        answer = engine.uses(
            options.apis,
            limit=options.limit,
            idiom=options.idiom,
            page_token=options.page_token,
            possible=options.possible,
            kinds=options.kind,
            **filters,
        )
    report(options, answer, partial(_show_uses, with_possible=options.possible))
    return FOUND if answer.uses else NOTHING


def _show_idioms(answer: "SearchResponse") -> None:
    title, mark, _ = notation_of(answer.language)
    _explain(answer.apis, found=bool(answer.total_uses))
    if answer.notice:
        say(safe(answer.notice, "dim"), stderr=True)
    if answer.total_uses:
        names = safe(f"{mark} " + ", ".join(api.api for api in answer.apis), "bold")
        say(names, f": {counted(answer.total_uses, 'use')} in {counted(answer.total_units, 'place')}")
    if answer.idioms:
        say(safe(f"{mark} {order_of(answer.method)}", "dim"))
        part = "its bold part" if shows_styles() else "the part after `counted:`"
        say(safe(f"{mark} An example's count is of the places that have {part}, not the rest.", "dim"))
    for rank, idiom in enumerate(answer.idioms, 1):
        show_idiom(rank, idiom, answer.total_units)
    if answer.stages:
        _show_stages(answer.stages, mark)
    if answer.total_uses and not answer.idioms:
        say(f"None of them makes a valid {title} example; `idiomary uses` lists them.", stderr=True)


def _show_stages(stages: list["Stage"], mark: str) -> None:
    """The paper's figure 3, with bars on a logarithmic scale."""
    top = math.log1p(max(max(stage.reusability, stage.diversity) for stage in stages))
    say(safe(f"\n{mark} size  {'reusability':<{_BAR + 10}}diversity", "bold"))
    for stage in stages:
        falling, rising = (
            "=" * round(_BAR * math.log1p(value) / top) for value in (stage.reusability, stage.diversity)
        )
        say(
            f"{mark} {stage.size:4}  ",
            safe(f"{falling:<{_BAR}}{stage.reusability:8,.0f}  ", "cyan"),
            safe(f"{rising} {stage.diversity}", "magenta"),
        )


def show_idiom(rank: int, idiom: "Idiom", total: int = 0, api: str = "") -> None:
    """Headings are comments, so that the output can be pasted as it is."""
    mark = notation_of(idiom.sources[0].language).comment
    support = f"{idiom.support:,} of {counted(total, 'place')}" if total else counted(idiom.support, "place")
    details = [counted(idiom.repository_count, "repository", "repositories")]
    if total:
        details.append(f"idiom {idiom.id}")
    say()
    say(
        safe(f"{mark} {rank}. {api + ': ' if api else ''}{support}", "bold yellow"),
        safe(", ".join(["", *details]), "yellow"),
    )
    say(safe(f"{mark} ", "blue"), place(idiom.sources[0], "blue"))
    if not shows_styles():
        say(f"{mark} counted: {marked_part(idiom)}")
    say(*example(idiom))


def _show_uses(answer: "UsesResponse", *, with_possible: bool) -> None:
    _explain(answer.apis, found=bool(answer.total or answer.possible_total or answer.idiom))
    mark = notation_of(answer.language).comment
    for use in answer.uses:
        where = place(replace(use, line=use.name_line), "blue")
        say(where, ": ", use.text, safe(f"  {mark} {role_of(use)}", "yellow" if use.possible else "dim"))
    notes = []
    if answer.idiom:
        places = f"{answer.idiom.support:,} of {counted(answer.total_units, 'place')}"
        notes.append(f"The idiom has {counted(answer.total, 'use')} in {places}; copies count as one place.")
    if answer.next_page_token:
        listed = answer.total + (answer.possible_total if with_possible else 0)
        notes.append(f"{len(answer.uses):,} of {listed:,} uses; --limit shows more.")
    if answer.possible_total and not with_possible:
        possible = counted(answer.possible_total, "more use is", "more uses are")
        notes.append(f"{possible} possible, on receivers of unknown class; --possible lists them.")
    for note in notes:
        say(safe(note, "dim"), stderr=True)


def _explain(apis: list["Interpretation"], *, found: bool) -> None:
    """Notes go to standard error, so that a pipe gets only results."""
    for api in apis:
        if not api.api:
            hint = f" Did you mean {listed_apis(api.suggestions)}?" if api.suggestions else ""
            say(f"Nothing named {api.query} is used here.{hint}", stderr=True)
            continue
        notes = [f"Read {api.query} as {api.api}."] if api.api != api.query else []
        if api.alternatives:
            notes.append(f"Also used here: {listed_apis(api.alternatives)}.")
        if notes:
            say(safe(" ".join(notes), "dim"), stderr=True)
        if not api.uses and api.hidden_uses:
            say(f"{api.api} has {counted(api.hidden_uses, 'use')}, but none passes the filters.", stderr=True)
        elif not api.uses:
            say(f"{api.api} has no certain use here.", stderr=True)
    if not found and all(api.uses for api in apis):
        each = ", ".join(f"{api.api} has {counted(api.uses, 'use')}" for api in apis)
        say(f"No function or class uses all of these together. On its own, {each}.", stderr=True)


def listed_apis(apis: list["ApiCount"]) -> str:
    return ", ".join(f"{api.name} ({api.uses:,})" for api in apis)
