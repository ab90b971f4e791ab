"""The commands `search` and `uses`."""

import math
from argparse import Namespace
from typing import TYPE_CHECKING

from idiomary.cli.notation import COMMENT, TITLE
from idiomary.cli.options import FOUND, NOTHING, Commands, add_count, add_query, querying, report
from idiomary.cli.terminal import counted, example, place, safe, say

if TYPE_CHECKING:
    from idiomary.engine.answers import ApiCount, Idiom, Interpretation, SearchResponse, Stage, UsesResponse

_BAR = 24
_APIS = "names such as json.load, np.mean, df.groupby or .groupby"


def register(commands: Commands) -> None:
    parser = add_query(commands, "search", search)
    parser.add_argument("apis", metavar="API", nargs="+", help=_APIS)
    add_count(parser, "idioms", 10)
    parser.add_argument(
        "--method", metavar="hybrid|exact|neural", help="how patterns are grown (default: hybrid)"
    )
    parser.add_argument("--explain", action="store_true", help="also show reusability and diversity by size")
    parser = add_query(commands, "uses", uses)
    parser.add_argument("apis", metavar="API", nargs="+", help=_APIS)
    parser.add_argument(
        "--limit", metavar="N", type=int, default=100, help="the most call sites to list (default: 100)"
    )
    parser.add_argument("--idiom", metavar="ID", help="list only the uses behind this idiom")
    parser.add_argument("--page-token", metavar="TOKEN", default="", help="go on from an earlier answer")


def search(options: Namespace) -> int:
    """Show how one API is used, or several together."""
    with querying(options) as (engine, repositories):
        answer = engine.search(
            options.apis,
            k=options.k,
            method=options.method,
            explain=options.explain,
            repositories=repositories,
        )
    report(options, answer, _show_idioms)
    return FOUND if answer.idioms else NOTHING


def uses(options: Namespace) -> int:
    """List the call sites of an API, or those behind one idiom."""
    with querying(options) as (engine, repositories):
        answer = engine.uses(
            options.apis,
            limit=options.limit,
            idiom=options.idiom,
            page_token=options.page_token,
            repositories=repositories,
        )
    report(options, answer, _show_uses)
    return FOUND if answer.uses else NOTHING


def _show_idioms(answer: "SearchResponse") -> None:
    _explain(answer.apis, answer.total_uses)
    if answer.notice:
        say(safe(answer.notice, "dim"), stderr=True)
    if answer.total_uses:
        names = safe(f"{COMMENT} " + ", ".join(api.api for api in answer.apis), "bold")
        say(names, f": {counted(answer.total_uses, 'call')} in {counted(answer.total_units, 'place')}")
    for rank, idiom in enumerate(answer.idioms, 1):
        show_idiom(rank, idiom, answer.total_units)
    if answer.stages:
        _show_stages(answer.stages)
    if answer.total_uses and not answer.idioms:
        say(f"None of them makes a valid {TITLE} example; `idiomary uses` lists them.", stderr=True)


def _show_stages(stages: list["Stage"]) -> None:
    """The paper's figure 3, with bars on a logarithmic scale."""
    top = math.log1p(max(max(stage.reusability, stage.diversity) for stage in stages))
    say(safe(f"\n{COMMENT} size  {'reusability':<{_BAR + 10}}diversity", "bold"))
    for stage in stages:
        falling, rising = (
            "=" * round(_BAR * math.log1p(value) / top) for value in (stage.reusability, stage.diversity)
        )
        say(
            f"{COMMENT} {stage.size:4}  ",
            safe(f"{falling:<{_BAR}}{stage.reusability:8,.0f}  ", "cyan"),
            safe(f"{rising} {stage.diversity}", "magenta"),
        )


def show_idiom(rank: int, idiom: "Idiom", total: int = 0, api: str = "") -> None:
    """Headings are comments, so that the output can be pasted as it is."""
    support = f"{idiom.support:,} of {counted(total, 'place')}" if total else counted(idiom.support, "place")
    details = [f"{idiom.near_matches:,} more nearly"] if idiom.near_matches else []
    details.append(counted(idiom.repository_count, "repository", "repositories"))
    if total:
        details.append(f"idiom {idiom.id}")
    say()
    say(
        safe(f"{COMMENT} {rank}. {api + ': ' if api else ''}{support}", "bold yellow"),
        safe(", ".join(["", *details]), "yellow"),
    )
    say(safe(f"{COMMENT} ", "blue"), place(idiom.sources[0], "blue"))
    say(*example(idiom))


def _show_uses(answer: "UsesResponse") -> None:
    _explain(answer.apis, answer.total)
    for use in answer.uses:
        say(place(use))
    if answer.next_page_token:
        say(safe(f"{len(answer.uses):,} of {answer.total:,} calls; --limit shows more.", "dim"), stderr=True)


def _explain(apis: list["Interpretation"], total: int) -> None:
    """Notes go to standard error, so that a pipe gets only results."""
    for api in apis:
        if not api.api:
            hint = f" Did you mean {_listed(api.suggestions)}?" if api.suggestions else ""
            say(f"Nothing named {api.query} is called here.{hint}", stderr=True)
            continue
        notes = [f"Read {api.query} as {api.api}."] if api.api != api.query else []
        if api.alternatives:
            notes.append(f"Also called here: {_listed(api.alternatives)}.")
        if notes:
            say(safe(" ".join(notes), "dim"), stderr=True)
    if not total and all(api.api for api in apis):
        each = ", ".join(f"{api.api} has {counted(api.uses, 'call')}" for api in apis)
        say(f"No function calls all of these together. On its own, {each}.", stderr=True)


def _listed(apis: list["ApiCount"]) -> str:
    return ", ".join(f"{api.name} ({api.uses:,})" for api in apis)
