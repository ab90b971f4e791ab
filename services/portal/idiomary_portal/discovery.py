"""How a client without a token finds the provider: RFC 9728's resource metadata, as MCP requires."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from idiomary.errors import ProviderUnavailable
from idiomary_portal.sign_on import SignOn
from idiomary_portal.statuses import json_failure

MCP = "/mcp"
_METADATA = "/.well-known/oauth-protected-resource"


def challenge(sign_on: SignOn | None, request: Request) -> str:
    """The WWW-Authenticate header of a 401."""
    if not sign_on:
        return "Bearer"
    resource = MCP if request.scope["path"] == MCP else ""
    refusal = 'error="invalid_token", ' if "authorization" in request.headers else ""
    return f'Bearer {refusal}resource_metadata="{sign_on.portal_url}{_METADATA}{resource}"'


def routes(sign_on: SignOn) -> list[Route]:
    def metadata(request: Request) -> Response:
        try:
            scopes = sign_on.scopes()
        except ProviderUnavailable as error:
            return json_failure(error)
        return JSONResponse(
            {
                "resource": sign_on.portal_url + request.scope["path"].removeprefix(_METADATA),
                "resource_name": "Idiomary",
                "authorization_servers": [sign_on.users.provider.issuer],
                "scopes_supported": scopes,
                "bearer_methods_supported": ["header"],
            }
        )

    return [Route(_METADATA + resource, metadata) for resource in ("", MCP)]
