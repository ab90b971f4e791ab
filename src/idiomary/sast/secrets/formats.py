"""Find secrets by their own shape: the tokens of known services, passwords in URLs, and private keys."""

import re
from collections.abc import Iterator

from idiomary.sast.secrets.quoting import Source, Span
from idiomary.sast.secrets.values import Hint, is_placeholder, is_secret, looks_random

# The prefixes of each kind of token, and what follows them.
_TOKENS = {
    "AKIA ASIA": r"[A-Z0-9]{16}\b",  # AWS
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{30,}",
    "glpat- glrt- gldt- glptt-": r"[\w.-]{20,}",  # GitLab
    "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-": r"\d[\w-]{16,}",  # Slack
    "sk- gsk_ xai- pplx-": r"[\w-]{20,}",  # providers of language models
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9]{16,}",  # Stripe
    "AIza GOCSPX- ya29.": r"[\w.-]{24,}",  # Google
    "hf_ npm_ dapi shpat_ shpss_ dop_v1_ lin_api_": r"[A-Za-z0-9]{30,}",
    "pypi-AgE dckr_pat_ hvs. glsa_ AGE-SECRET-KEY-": r"[\w-]{24,}",
    "SG.": r"[\w-]{16,}+\.[\w-]{16,}",  # SendGrid
    "eyJ": r"(?<!-eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",  # a signed JSON Web Token
}
_TOKEN = re.compile(
    r"(?:(?<![\w\\])|(?<=\\[nrt]))(?:"
    + "|".join(f"(?:{'|'.join(map(re.escape, starts.split()))}){rest}" for starts, rest in _TOKENS.items())
    + ")",
    re.ASCII,
)
_URL = (
    r"""://[^\s"'\\/:]{0,200}+:(?!(?:\d+|%[ds]|\$?\{[\w.]*\})/)"""  # a user, and not a host with its port
    r"""([^\s"'\\]{1,200}?)(?<!\.git)@(?![\w.!$-]{0,80}+[@#])"""  # a password may hold an @ itself
)
# In each of these, the last group is the secret, and the hint says how it is judged.
_CONTEXTS = {
    _URL: Hint.SURE,
    r"://([\w-]{16,200}+)@": Hint.WEAK,
    r"(?:[Bb]earer|Basic) ([\w+/=.~-]{16,}+)": Hint.WEAK,
    r"hooks\.slack\.com/services/(\w+/\w+/\w+)": Hint.LIKELY,
    r"/webhooks/\d+/([\w-]+)": Hint.WEAK,
    r"(?<=\d{8}):(AA[\w-]{30,})": Hint.WEAK,  # Telegram
    r"[?&]sig=([\w%+/=]+)": Hint.LIKELY,
    r"sshpass -p ?([^\s\"'\\]+)": Hint.SURE,
    r"curl [^\n]{0,200}?(?:-u|--user) [\w.@-]{1,80}:([^\s\"'\\]+)": Hint.SURE,
    r"<(?i:password)>([^<\n\"'\\]+)</": Hint.SURE,
    r"(?:IDENTIFIED BY|identified by(?= '\w*\d)) \\?'([^'\"\\\n]+)": Hint.SURE,
}
_CONTEXT = re.compile("|".join(_CONTEXTS))
_HINTS = list(_CONTEXTS.values())
# Go's MySQL driver takes `user:password@tcp(host)`, which is found by its end.
_ADDRESS, _BEFORE_ADDRESS = "@tcp(", re.compile(r"""[\w"`]:([^\s"'`\\]+)\Z""")
_KEY_HEADER = re.compile(r"PRIVATE KEY(?: BLOCK)?-----")
_KEY_TEXT = re.compile(r"\\.|(-----)|([A-Za-z0-9+/]++=*)")
_MAX_KEY_GAP = 200
_ANY = re.compile(
    "|".join([_TOKEN.pattern, _CONTEXT.pattern, _KEY_HEADER.pattern, re.escape(_ADDRESS)]), re.ASCII
)

# Every pattern above begins with one of these.
_OTHER_STEMS = ":// bearer basic hooks /webhooks :AA sshpass curl <password ?sig &sig identified private"
STEMS = (*" ".join(_TOKENS).split(), *_OTHER_STEMS.split(), _ADDRESS)


def find(source: Source, places: list[int]) -> Iterator[Span]:
    text, done = source.text, 0
    for place in places:
        if place < done or not _ANY.match(text, place):
            continue
        if token := _TOKEN.match(text, place):
            done = token.end()
            if _is_generated(token[0]) and source.is_text(place, done):
                yield token.span()
        elif (match := _CONTEXT.match(text, place)) and match.lastindex:
            span = match.span(match.lastindex)
            if is_secret(match[match.lastindex], _HINTS[match.lastindex - 1]) and source.is_text(*span):
                done = match.end()
                yield span
        elif header := _KEY_HEADER.match(text, place):
            yield from _key_lines(source, header.end())
        elif text.startswith(_ADDRESS, place):
            password = _BEFORE_ADDRESS.search(text, max(place - 200, 0), place)
            if password and is_secret(password[1], Hint.SURE) and source.is_text(*password.span(1)):
                yield password.span(1)


def _is_generated(token: str) -> bool:
    """Whether a token is more than a long name with a known prefix, like `sk-toggleable-label-arrow`."""
    return not is_placeholder(token) and (
        looks_random(token)
        or token.isupper()
        or bool(re.search(r"(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{16}", token))
    )


def _key_lines(source: Source, position: int) -> Iterator[Span]:
    """The lines of a private key, however they are quoted and joined, up to its footer."""
    has_body = False
    short_lines: list[Span] = []
    for run in _KEY_TEXT.finditer(source.text, position):
        if run[1] or run.start() - position > _MAX_KEY_GAP:
            if run[1] and has_body:
                yield from short_lines
            return
        if run[2] and source.is_text(*run.span()):
            if len(run[2]) >= 40 or looks_random(run[2]):
                has_body, short_lines, position = True, [], run.end()
                yield run.span()
            else:
                short_lines.append(run.span())
