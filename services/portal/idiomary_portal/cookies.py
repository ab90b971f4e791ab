"""Cookies that scripts cannot read. A long value is split over several, since browsers drop one past 4 KB."""

from itertools import count, takewhile

from starlette.requests import HTTPConnection
from starlette.responses import Response

PART_LENGTH = 3800


def read(request: HTTPConnection, name: str) -> str:
    return "".join(request.cookies[part] for part in _parts(request, name))


def write(
    request: HTTPConnection, response: Response, name: str, value: str, seconds: int, *, secure: bool
) -> None:
    starts = range(0, len(value), PART_LENGTH)
    for number, start in enumerate(starts):
        text = value[start : start + PART_LENGTH]
        response.set_cookie(_part(name, number), text, seconds, secure=secure, httponly=True, samesite="lax")
    for stale in _parts(request, name)[len(starts) :]:
        response.delete_cookie(stale)


def drop(request: HTTPConnection, response: Response, name: str) -> None:
    for part in _parts(request, name):
        response.delete_cookie(part)


def _parts(request: HTTPConnection, name: str) -> list[str]:
    return list(takewhile(request.cookies.__contains__, (_part(name, number) for number in count())))


def _part(name: str, number: int) -> str:
    return f"{name}_{number}" if number else name
