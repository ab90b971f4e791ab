"""Import paths: what their packages are probably called, and where they end in a full name."""

import re
from functools import lru_cache

# The last step of a path may hold dots of its own: `gopkg.in/yaml.v3`, `nats.go`, `go.opencensus.io`.
_IMPORT_PATH = re.compile(
    r"(?:[^(\[{]*/|(?:[a-z\d-]+\.)+(?=(?:com|dev|io|net|org)\b))?[^.(\[{]*(?:\.(?:v\d+|go)\b)*"
)
_VERSION = re.compile(r"(?<=.)/v(?:[2-9]|[1-9]\d+)$")
_WORD = re.compile(r"\w*")


def import_path(name: str) -> str:
    """The `net/http` of `net/http.Client.Do`."""
    return found[0] if (found := _IMPORT_PATH.match(name)) else name


@lru_cache(maxsize=4096)
def likely_names(path: str) -> tuple[str, ...]:
    """What an import binds if its package follows the custom, the likeliest name first."""
    last, plain = (each.rpartition("/")[2] for each in (path, _VERSION.sub("", path)))
    words = (_WORD.match(each) for each in (plain.removeprefix("go-").removeprefix("go."), last))
    return tuple(dict.fromkeys(word[0] for word in words if word))


def has_host(path: str) -> bool:
    return "." in path.partition("/")[0]
