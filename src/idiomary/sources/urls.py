"""Git URLs: their identity and their credentials."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from idiomary.errors import SourceError

_SCHEMES = ("https", "http", "ssh", "git", "file")
# People paste passwords unescaped, so one may hold "/" or "@". Digits and a slash are a port instead.
_USER = r"[^\s/:\[]*+:(?!\d+/)\S*(?=@)|[^\s/?]*(?=@)"
_URL = re.compile(
    rf"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>{_USER})@)?"
    r"(?P<host>[^/?#]*)(?P<path>[^?#]*)(?P<query>[?#].*)?",
    re.DOTALL,
)
_SCP = re.compile(r"(?:(?P<user>[^\s/]+)@)?(?P<host>[\w.-]{2,}):(?P<path>[^:?][^?]*)(?P<query>\?.*)?")

_USER_IN_TEXT = re.compile(rf"(?<=://)(?:{_USER})@|(?<![^\s'\"])[\w.-]++:(?!//)[^\s/]+@(?=[\w.-]+[:/])")
_QUERY_IN_TEXT = re.compile(r"(://[^\s?#]*+)[?#]\S*?(?=['\"]?[:,.)]?(?:\s|$))")


def redact(text: str) -> str:
    """Remove user information and queries from every URL in a text."""
    return _QUERY_IN_TEXT.sub(r"\1", _USER_IN_TEXT.sub("", text))


@dataclass(frozen=True)
class Remote:
    scheme: str
    """Empty for the scp-like form, host:path."""
    host: str
    path: str
    user: str = field(repr=False)
    query: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "Remote | None":
        """Return None for what is not written like a URL."""
        if match := _URL.fullmatch(text):
            scheme = match["scheme"].lower().removeprefix("git+")
        elif (match := _SCP.fullmatch(text)) and (
            match["user"] or "." in match["host"] or text.endswith(".git")
        ):
            scheme = ""
        else:
            return None
        return cls(scheme, match["host"].lower(), match["path"], match["user"] or "", match["query"] or "")

    def check(self) -> None:
        """Refuse what git must not be given. The URL is not repeated: it may be too odd to redact."""
        if self.scheme and self.scheme not in _SCHEMES:
            raise SourceError(f"{self.scheme}:// URLs are not supported; use {', '.join(_SCHEMES)}")
        odd_host = self.scheme != "file" and not re.fullmatch(r"(\w[\w.-]*|\[[\w:.]+\])(:\d+)?", self.host)
        option = self.path.startswith("-") or (self.user.startswith("-") and not self.is_web)
        if odd_host or option or not self.url.isprintable() or (" " in self.url and self.is_web):
            raise SourceError("the git URL is malformed; percent-encode any special characters in it")
        if ":" in self.user and not self.is_web:
            raise SourceError(f"{self.location} takes no password; use an ssh key or an https URL")

    @property
    def url(self) -> str:
        """The URL with its credentials, for git alone."""
        user = quote(self.user, safe=":%", errors="replace") if self.is_web else self.user
        return self._join(f"{user}@" if user else "", self.path) + self.query

    @property
    def location(self) -> str:
        """One spelling for the repository, whoever fetches it."""
        path = self.path.rstrip("/")
        return self._join("", path if self.scheme == "file" else path.removesuffix(".git").rstrip("/"))

    @property
    def name(self) -> str:
        path = self.path.rstrip("/").removesuffix(".git").rstrip("/")
        return unquote(path.rpartition("/")[2]) or self.host

    @property
    def authenticates(self) -> bool:
        return ":" in self.user or bool(self.query)

    def scrub(self, text: str) -> str:
        """Redact a text that may also quote the credentials on their own, as a server's reply can."""
        secrets = [item.partition("=")[2] or item for item in self.query[1:].split("&")]
        if self.is_web:
            secrets += self.user.split(":", 1)
        text = redact(text)
        for secret in sorted({*secrets, *map(unquote, secrets)} - {""}, key=len, reverse=True):
            # A short one, such as the user "me", is also a part of ordinary words.
            edge = "" if len(secret) >= 8 else r"\b"
            text = re.sub(edge + re.escape(secret) + edge, "***", text)
        return text

    @property
    def is_web(self) -> bool:
        return self.scheme in ("http", "https")

    def _join(self, user: str, path: str) -> str:
        return f"{self.scheme}://{user}{self.host}{path}" if self.scheme else f"{user}{self.host}:{path}"
