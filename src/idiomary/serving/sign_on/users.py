"""From a token to a user, and from the user's groups to the repositories that they may read."""

import tomllib
from argparse import Namespace
from collections.abc import Mapping
from functools import lru_cache

from idiomary.engine.interface import Only
from idiomary.errors import InvalidRequest, PermissionDenied, Unauthenticated
from idiomary.serving.access import AccessFile, Permissions, are_globs
from idiomary.serving.sign_on.provider import Claims, Provider
from idiomary.serving.sign_on.sessions import PREFIX, Sessions, User

EVERYONE = "*"  # in the rules, in place of a group
_NAME_CLAIMS = ("email", "preferred_username", "sub")


class Users:
    def __init__(self, options: Namespace) -> None:
        """`options` holds the flags of `add_tokens_flag`."""
        issuer, portal = options.oidc_issuer, options.portal_url
        self.audiences = options.oidc_audience + ([portal, f"{portal}/", f"{portal}/mcp"] if portal else [])
        if not (options.oidc_rules and self.audiences):
            raise InvalidRequest("--oidc-issuer needs --oidc-rules, and --portal-url or --oidc-audience")
        self.provider = Provider(issuer, options.oidc_ca)
        self.sessions = Sessions(options.session_secret, issuer) if options.session_secret else None
        self.rules = AccessFile("rules", options.oidc_rules, _parse)
        self.groups_claim: str = options.oidc_groups_claim

    def identify(self, token: str) -> User | None:
        """None unless the token has the form of a session or a JWT."""
        if token.startswith(PREFIX):
            if not self.sessions:
                raise Unauthenticated("the searcher lacks the portal's --session-secret")
            return self.sessions.user(token)
        if token.count(".") == 2:
            return self.described_by(self.provider.verified(token, self.audiences))
        return None

    def described_by(self, claims: Claims) -> User:
        groups = self.groups_in(claims)
        if groups is None and self.groups_claim in (claims.get("_claim_names") or ()):
            raise PermissionDenied(
                "you are in so many groups that the sign-on provider left them out; "
                "it must be set to send only those that matter here"
            )
        name = next((claims[claim] for claim in _NAME_CLAIMS if claims.get(claim)), "")
        return User(str(name), groups or [], int(float(claims["exp"])))

    def groups_in(self, claims: Claims) -> list[str] | None:
        """A dot in the claim's name leads into an object, unless a claim has that very name."""
        found = claims.get(self.groups_claim)
        if found is None:
            found = claims
            for name in self.groups_claim.split("."):
                found = found.get(name) if isinstance(found, Mapping) else None
        if isinstance(found, list):
            return [group for group in found if isinstance(group, str)]
        return [found] if isinstance(found, str) else None

    def permissions(self, user: User) -> Permissions:
        """Never those of an admin."""
        rules = self.rules.read()
        globs = (glob for group in (EVERYONE, *user.groups) for glob in rules.get(group, ()))
        return Permissions(user.log_name, repositories=Only(globs))


@lru_cache(maxsize=2)
def _parse(text: str) -> dict[str, list[str]]:
    rules = tomllib.loads(text)
    for group, globs in rules.items():
        if not are_globs(globs):
            raise InvalidRequest(
                f"{group} needs a list of repositories or globs; a group's name needs quotes if it has a dot"
            )
    return rules
