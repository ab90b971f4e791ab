"""The web page's views. Each asks the engine, and hands the answers to a template."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from itertools import pairwise
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from idiomary.engine.answers import Interpretation, SearchResponse, UsesResponse
from idiomary.engine.wording import fit_of, order_of
from idiomary.errors import InvalidRequest, Unauthenticated
from idiomary.rpc import failures
from idiomary.serving.bugs import public_error
from idiomary_portal.access import Access, admit
from idiomary_portal.highlighting import highlight_lines
from idiomary_portal.links import at_line
from idiomary_portal.plot import plot
from idiomary_portal.readings import QUESTION, TASK, are_names, reading_of
from idiomary_portal.sign_on import CALLBACK, START
from idiomary_portal.signing_in import account, begin_sign_on, finish_sign_on, sign_in, sign_out, turned_away
from idiomary_portal.statuses import status_of
from idiomary_portal.visit import Visit

_EXAMPLES, _MORE_EXAMPLES = 10, 40
_LISTED = 8
_USES = 200
_TASK_BUDGET = 3000  # tokens; a page has more room than a prompt
_MAX_ADDRESS = 6000  # proxies commonly refuse 8 KB
_HEADINGS = {400: "That cannot be searched for", 403: "Not allowed", 404: "Not found"}


def home(visit: Visit) -> Response:
    admit(visit.engine)
    return visit.show("home")


def search(visit: Visit) -> Response:
    if not visit.query:
        return RedirectResponse(visit.links.to("/"), HTTPStatus.SEE_OTHER)
    reading, could_be_names = visit.text("read") or reading_of(visit.query), are_names(visit.query)
    if reading == TASK:
        context = visit.engine.context(visit.query, budget=_TASK_BUDGET, **visit.links.filters)
        if context.skeletons:
            return _with_filter(visit, "task", answer=context, could_be_names=could_be_names)
    if reading in (QUESTION, TASK):
        matches = visit.engine.ask(visit.query, **visit.links.filters)
        return _with_filter(visit, "matches", answer=matches, could_be_names=could_be_names, reading=reading)
    k = visit.number("k", _EXAMPLES)
    answer = visit.engine.search(visit.query, k=k, kinds=visit.links.kind, **visit.links.filters)
    return _with_profile(visit, "examples", answer, k=k, most=_MORE_EXAMPLES, order=order_of(answer.method))


def uses(visit: Visit) -> Response:
    idiom, possible = visit.text("idiom") or None, bool(visit.text("possible"))
    answer = visit.engine.uses(
        visit.query,
        limit=_USES,
        idiom=idiom,
        page_token=visit.text("page"),
        possible=possible,
        idiom_filters=visit.searched.search_filters if idiom else None,
        kinds=visit.links.kind,
        **visit.links.filters,
    )
    return _with_profile(visit, "uses", answer, possible=possible, previous=max(answer.offset - _USES, 0))


def show(visit: Visit) -> Response:
    return visit.show("show", answer=visit.engine.show(visit.query, **visit.links.filters))


def growth(visit: Visit) -> Response:
    method = visit.text("method") or None
    answer = visit.engine.search(
        visit.query, k=1, method=method, explain=True, kinds=visit.links.kind, **visit.links.filters
    )
    return _with_profile(visit, "growth", answer, plot=answer.stages and plot(answer.stages))


def _with_profile(
    visit: Visit, template: str, answer: SearchResponse | UsesResponse, **values: Any
) -> Response:
    def swapped(old: Interpretation, new: str) -> str:
        return " ".join(filter(None, (new if api is old else api.query for api in answer.apis)))

    links, profile_of = visit.links, partial(visit.engine.profile, visit.query, kinds=visit.links.kind)
    profile = profile_of(k=_LISTED, **links.filters)
    # The filter also offers the repositories that it leaves out.
    choices = (profile_of(k=1, **replace(links, repo=[]).filters) if links.repo else profile).repositories
    return visit.show(
        template, answer=answer, profile=profile, repositories=choices, swapped=swapped, **values
    )


def like(visit: Visit) -> Response:
    code, answer, problem = visit.text("code").replace("\r\n", "\n"), None, ""
    if (glob := visit.form.get("glob")) and glob not in visit.links.glob:
        address = visit.links.to("/like", **visit.links.toggled("glob", glob))
        return RedirectResponse(address, HTTPStatus.TEMPORARY_REDIRECT)  # which posts the snippet again
    if visit.form and len(address := visit.links.to("/like", code=code)) <= _MAX_ADDRESS:
        return RedirectResponse(address, HTTPStatus.SEE_OTHER)
    try:
        answer = visit.engine.like(code, **visit.links.filters) if code else None
    except InvalidRequest as error:  # shown beside the snippet, so that it can be corrected
        problem = failures.message_of(error)
    fits = [fit[0].upper() + fit[1:] for fit in map(fit_of, answer.places)] if answer else []
    values = {"code": code, "answer": answer, "problem": problem, "fits": fits}
    return _with_filter(visit, "like", status=400 if problem else 200, posted=bool(visit.form), **values)


def idioms(visit: Visit) -> Response:
    return _with_filter(visit, "idioms", answer=visit.engine.mine(**visit.links.filters))


def _with_filter(visit: Visit, template: str, **values: Any) -> Response:
    return visit.show(template, repositories=visit.engine.status().repositories, **values)


def source(visit: Visit) -> Response:
    repository, path, line = visit.text("repository"), visit.text("path"), visit.number("line")
    answer = visit.engine.source(repository, path)
    lines = highlight_lines(answer.text, answer.language)
    starts = [(cell.number, cell.first_line - 1) for cell in answer.cells] or [(0, 0)]
    cells = [(number, lines[start:end]) for (number, start), (_, end) in pairwise([*starts, (0, len(lines))])]
    where = {"repository": repository, "file": path, "cell": visit.number("cell"), "line": line}
    return visit.show("source", 200, answer=answer, cells=cells, url=at_line(answer.url, line or 1), **where)


def status(visit: Visit) -> Response:
    return visit.show("status", answer=visit.engine.status())


def _shown(view: Callable[[Visit], Response], visit: Visit) -> Response:
    try:
        return view(visit)
    except Unauthenticated as refusal:
        return turned_away(visit, refusal)
    except Exception as failure:
        error = public_error(failure)
        code = status_of(error)
        heading = _HEADINGS.get(code, "The index cannot answer just now")
        return visit.show("error", code, heading=heading, message=failures.message_of(error))


def missing(access: Access, request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    visit = Visit(request, access, {})
    return visit.show("error", error.status_code, heading=error.detail, message="there is no such page")


def routes(access: Access) -> list[Route]:
    def route(path: str, view: Callable[[Visit], Response], *methods: str) -> Route:
        async def endpoint(request: Request) -> Response:
            async with request.form(max_files=0) as form:
                fields = {name: str(value) for name, value in form.items()}
            return await run_in_threadpool(_shown, view, Visit(request, access, fields))

        return Route(path, endpoint, methods=list(methods or ["GET"]))

    return [
        route("/", home),
        *(route(f"/{view.__name__}", view) for view in (search, uses, show, growth, idioms, source, status)),
        route("/like", like, "GET", "POST"),
        route("/sign-in", sign_in, "GET", "POST"),
        route("/sign-out", sign_out, "POST"),
        route(START, begin_sign_on),
        route(CALLBACK, finish_sign_on),
        route("/account", account),
    ]
