"""Templates, and the filters that put figures into words."""

import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse
from xxhash import xxh32_hexdigest

from idiomary.engine.notation import notation_of
from idiomary.engine.wording import counted, printable
from idiomary.sast.graph import UseKind
from idiomary_portal.highlighting import highlight

STATIC = Path(__file__).parent / "static"
_MAX_NAME = 22  # characters that fit beside the results


def render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    start = time.perf_counter()
    html = _environment().get_template(f"{template}.html").render(values)
    return HTMLResponse(
        html, status, {"server-timing": f"render;dur={(time.perf_counter() - start) * 1000:.2f}"}
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_finalised,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "static": _static,
        "kinds": [kind.name.lower() for kind in UseKind],
    }
    environment.filters |= {
        "age": _age,
        "breakable": _breakable,
        "counted": counted,
        "highlight": highlight,
        "language_title": lambda name: notation_of(name).title,
        "number": "{:,.0f}".format,
        "percent": _percent,
        "sentence": _sentence,
        "shortened": _shortened,
    }
    return environment


def _finalised(value: object) -> object:
    """Escaping leaves in the marks that reorder text, with which a path could pass for another."""
    return printable(value) if type(value) is str and not value.isprintable() else value


@cache
def _static(name: str) -> str:
    return f"/static/{name}?v={xxh32_hexdigest((STATIC / name).read_bytes())}"


def _age(moment: str) -> str:
    seconds = int((datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds())
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(seconds // length, unit)} ago"
    return "just now"


def _breakable(name: str, separator: str = "/") -> Markup:
    return Markup("{}<wbr>").format(separator).join(printable(name).split(separator))


def _percent(part: int, whole: int) -> str:
    """Only all is 100%, and only none is 0%."""
    share = 100 * part / whole
    return "<1%" if 0 < share < 1 else f"{min(round(share), 100 if part == whole else 99)}%"


def _sentence(message: str) -> Markup:
    """An error's message, with its `code` set as such."""
    parts = printable(message[:1].upper() + message[1:].rstrip(".") + ".").split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts)
    )


def _shortened(name: str) -> str:
    """The end of a long name says the most."""
    while len(name) > _MAX_NAME and "." in name[1:]:
        name = "…" + name[1:].partition(".")[2]
    return name
