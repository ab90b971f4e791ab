"""How a browser gets and drops its token."""

from http import HTTPStatus

from starlette.responses import RedirectResponse, Response

from idiomary.errors import Unauthenticated
from idiomary_portal.access import COOKIE, admit
from idiomary_portal.statuses import CHALLENGE
from idiomary_portal.visit import Visit

_COOKIE_SECONDS = 30 * 86400


def sign_in(visit: Visit) -> Response:
    token, destination = visit.form.get("token", "").strip(), visit.form.get("next", "")
    try:
        admit(visit.access.backend(token))
    except Unauthenticated:
        return ask_for_token(visit, destination, refused=bool(visit.form))
    # One leading slash, so that the form cannot send anyone to another site.
    response = RedirectResponse("/" + destination.lstrip("/\\"), HTTPStatus.SEE_OTHER)
    # Behind a proxy that ends TLS, only the browser knows the scheme.
    secure = visit.request.headers.get("origin", "").startswith("https:")
    if token:
        response.set_cookie(COOKIE, token, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


def sign_out(_: Visit) -> Response:
    response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    response.delete_cookie(COOKIE)
    return response


def ask_for_token(visit: Visit, destination: str, *, refused: bool) -> Response:
    response = visit.show("sign_in", HTTPStatus.UNAUTHORIZED, destination=destination, refused=refused)
    response.headers.update(CHALLENGE)
    return response
