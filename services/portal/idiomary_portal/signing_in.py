"""How a browser gets and drops its token: one that is typed in, or a session from the sign-on provider."""

from datetime import UTC, datetime
from http import HTTPStatus

from starlette.responses import RedirectResponse, Response

from idiomary.errors import NotFound, PermissionDenied, ProviderUnavailable, Unauthenticated
from idiomary.serving.logs import log
from idiomary_portal import cookies
from idiomary_portal.access import COOKIE, admit, token_of
from idiomary_portal.sign_on import ATTEMPT_SECONDS, Attempt, SignOn
from idiomary_portal.statuses import status_of
from idiomary_portal.visit import Visit

_COOKIE_SECONDS = 30 * 86400
_ATTEMPT = "idiomary_attempt_"  # and the start of its state, since several tabs may sign in at once
_MAX_ATTEMPTS = 4
_MAX_DESTINATION = 1000  # characters; each attempt's cookie holds one, and proxies allow 8 KB for all


def sign_in(visit: Visit) -> Response:
    token, destination = visit.form.get("token", "").strip(), visit.text("next")
    try:
        admit(visit.access.engine_for(token))
    except Unauthenticated as refusal:
        return _door(visit, destination, f"that token is refused: {refusal}" if token else "")
    response = _redirect(destination)
    if token:
        # Behind a proxy that ends TLS, only the browser knows the scheme.
        secure = visit.request.headers.get("origin", "").startswith("https:")
        cookies.write(visit.request, response, COOKIE, token, _COOKIE_SECONDS, secure=secure)
    return response


def sign_out(visit: Visit) -> Response:
    response = _redirect("/sign-in?signed_out=1" if visit.user else "/")
    cookies.drop(visit.request, response, COOKIE)
    return response


def turned_away(visit: Visit, refusal: Unauthenticated) -> Response:
    """In place of the page that was asked for. A refused token is forgotten, so that every way on is open."""
    problem = ""
    if cookies.read(visit.request, COOKIE):
        problem = f"you have been signed out: {refusal}"
    elif token_of(visit.request):
        problem = str(refusal)
    elif visit.access.visitor_token:
        problem = "the token for visitors is not accepted any more"
    response = _door(visit, visit.address, problem)
    cookies.drop(visit.request, response, COOKIE)
    return response


def begin_sign_on(visit: Visit) -> Response:
    sign_on, attempt = _sign_on(visit), Attempt(_shortened(visit.text("next")))
    try:
        response = RedirectResponse(sign_on.address_for(attempt), HTTPStatus.SEE_OTHER)
    except ProviderUnavailable as error:
        return _door(visit, attempt.destination, str(error), status_of(error))
    # Browsers list the oldest first. Left to pile up, they would outgrow what a proxy lets through.
    for abandoned in [name for name in visit.request.cookies if name.startswith(_ATTEMPT)][:-_MAX_ATTEMPTS]:
        response.delete_cookie(abandoned)
    name, sealed = _cookie_for(attempt.state), sign_on.sealed(attempt)
    cookies.write(visit.request, response, name, sealed, ATTEMPT_SECONDS, secure=_is_secure(sign_on))
    return response


def finish_sign_on(visit: Visit) -> Response:
    sign_on, state, destination = _sign_on(visit), visit.text("state"), "/"
    try:
        attempt = sign_on.resumed(cookies.read(visit.request, _cookie_for(state)), state)
        destination = attempt.destination
        if not visit.text("code"):
            raise Unauthenticated(f"the provider did not sign you in (`{visit.text('error')[:40]}`)")
        token = sign_on.session(attempt, visit.text("code"))
    except (Unauthenticated, PermissionDenied, ProviderUnavailable) as error:
        response = _door(visit, destination, str(error), status_of(error))
    else:
        log("signed in", caller=sign_on.sessions.user(token).log_name)
        response = _redirect(destination)
        # The cookie outlasts the session, so that its end can be explained.
        cookies.write(visit.request, response, COOKIE, token, _COOKIE_SECONDS, secure=_is_secure(sign_on))
    cookies.drop(visit.request, response, _cookie_for(state))
    return response


def account(visit: Visit) -> Response:
    admit(visit.engine)
    if not visit.user:
        return _redirect("/")
    until = datetime.fromtimestamp(visit.user.expires, UTC)
    return visit.show("account", token=token_of(visit.request), until=until)


def _door(visit: Visit, destination: str, problem: str, status: int = HTTPStatus.UNAUTHORIZED) -> Response:
    sign_on, signed_out = visit.access.sign_on, bool(visit.text("signed_out"))
    return visit.show(
        "sign_in",
        status,
        destination=_local(destination),
        after_sign_on=_shortened(destination),
        problem=problem,
        sign_on=sign_on,
        signed_out=signed_out,
        provider_sign_out=sign_on and signed_out and sign_on.provider_sign_out(),
    )


def _sign_on(visit: Visit) -> SignOn:
    if not visit.access.sign_on:
        raise NotFound("this portal has no sign-on provider")
    return visit.access.sign_on


def _is_secure(sign_on: SignOn) -> bool:
    return sign_on.portal_url.startswith("https:")


def _cookie_for(state: str) -> str:
    return _ATTEMPT + state[:8]


def _shortened(destination: str) -> str:
    """A long one, which holds a snippet, loses its query."""
    return destination if len(destination) <= _MAX_DESTINATION else destination.partition("?")[0][:100]


def _redirect(destination: str) -> Response:
    return RedirectResponse(_local(destination), HTTPStatus.SEE_OTHER)


def _local(destination: str) -> str:
    """With one leading slash, so that it leads to no other site. Browsers skip tabs and line breaks."""
    return "/" + destination.lstrip("/\\\t\r\n")
