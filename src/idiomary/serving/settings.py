"""The settings of a service. Each flag `--some-name` may instead be set as `IDIOMARY_SOME_NAME`."""

import ipaddress
import os
import re
import socket
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from idiomary.errors import InvalidRequest


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET


def address(text: str) -> Address:
    """HOST:PORT, as the type of a flag. A missing host is loopback, and port 0 is any free one."""
    match = re.fullmatch(r"(?:(?:\[([\w:.%]+)\]|([\w.-]*)):)?(\d{1,5})", text, re.ASCII)
    if not match or int(match[3]) > 65535:
        raise ArgumentTypeError(f"{text!r} is not HOST:PORT")
    return Address(match[1] or match[2] or "127.0.0.1", int(match[3]))


def is_private_in_transit(url: str) -> bool:
    parts = urlsplit(url)
    host = parts.hostname or ""
    schemes = ("https", "http") if Address(host, 0).is_loopback else ("https",)
    return bool(host) and parts.scheme in schemes


def secure_url(text: str) -> str:
    if not is_private_in_transit(text):
        raise ArgumentTypeError("must be an https:// URL, or an http:// one on loopback")
    return text


def origin(text: str) -> str:
    """A secure URL with no path, written as a browser would."""
    if not (match := re.fullmatch(r"(\w+://[\w.:\[\]-]+)/?", secure_url(text), re.ASCII)):
        raise ArgumentTypeError("must be only a scheme and a host, as in https://idiomary.example.com")
    return match[1].lower().removesuffix(":443")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be at least 1")
    return int(text)


def port(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ArgumentTypeError("must be a port, from 0 to 65535")
    return int(text)


def seconds(text: str) -> float:
    if not 0 <= float(text) <= 1e8:
        raise ArgumentTypeError("must be a number of seconds, from 0")
    return float(text)


def variable(flag: str) -> str:
    return "IDIOMARY_" + flag.removeprefix("--").replace("-", "_").upper()


class Settings(ArgumentParser):
    """Flags take their defaults from the environment. Services that share a process may add the same flag."""

    def __init__(self, prog: str, description: str | None) -> None:
        self._repeatable: dict[str, bool] = {}  # for each flag
        super().__init__(
            prog, description=description, epilog=__doc__, conflict_handler="resolve", allow_abbrev=False
        )

    def add_argument(self, *names: Any, **details: Any) -> Action:
        action = super().add_argument(*names, **details)
        if action.dest != "help":
            self._repeatable[names[-1]] = details.get("action") == "append"
            if action.default:
                action.help = f"{action.help} (default: {action.default})"
        return action

    def read(self, arguments: list[str]) -> Namespace:
        """A flag wins over its variable. In a variable, commas separate the values of a repeatable flag."""
        given = {argument.partition("=")[0] for argument in arguments}
        inherited = []
        for flag, repeatable in self._repeatable.items():
            if flag not in given and (text := os.environ.get(variable(flag))):
                inherited += [
                    f"{flag}={each.strip()}" for each in (text.split(",") if repeatable else [text])
                ]
        return self.parse_args([*inherited, *arguments])

    def error(self, message: str) -> Any:
        raise InvalidRequest(f"{message}; see `{self.prog} --help`")
