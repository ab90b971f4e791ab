"""The settings of a service. Each flag `--some-name` may instead be set as `IDIOMARY_SOME_NAME`."""

import ipaddress
import os
import re
import socket
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any, NamedTuple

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


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be at least 1")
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


def add_process_flags(parser: ArgumentParser) -> None:
    """Those that every service has."""
    add = parser.add_argument
    add("--metrics", type=address, metavar="HOST:PORT", help="serve /metrics, /livez and /readyz here")
    add("--tls-cert", type=Path, metavar="FILE", help="this process's certificate, which turns TLS on")
    add("--tls-key", type=Path, metavar="FILE", help="the certificate's private key")
    add("--tls-client-ca", type=Path, metavar="FILE", help="require client certificates from this authority")
    add("--tls-ca", type=Path, metavar="FILE", help="call other services with TLS, trusting this authority")
    add("--drain-seconds", type=seconds, default=0, help="on SIGTERM, go on serving for this long, not ready")
    add("--grace-seconds", type=seconds, default=20, help="then give calls under way this long to finish")
    add("--log-level", choices=("debug", "info", "warning", "error"), default="info", help="the least logged")


def add_server_flags(parser: ArgumentParser, *, port: int, threads: int) -> None:
    """Those that every gRPC service has."""
    add = parser.add_argument
    add(
        "--listen", type=address, default=f"127.0.0.1:{port}", metavar="HOST:PORT", help="where to serve gRPC"
    )
    add("--index", default=".idiomary", metavar="DIR|URL", help="the index's folder, or s3://BUCKET/PREFIX")
    add("--cache", type=Path, metavar="DIR", help="where to keep copies of an s3:// index's files")
    add("--cache-megabytes", type=positive, default=8192, metavar="N", help="what copies not in use may fill")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="where the model runs")
    add(
        "--service-token",
        default="",
        metavar="TOKEN",
        help="what embedders and matchers ask of their callers",
    )
    add_load_flags(parser, threads=threads)


def add_load_flags(parser: ArgumentParser, *, threads: int) -> None:
    add = parser.add_argument
    add("--threads", type=positive, default=threads, help="requests or batches that are worked on at once")
    add("--queue", type=positive, default=64, help="requests that may wait; more are refused")
    add("--timeout-seconds", type=seconds, default=120, help="the longest that a call may take")


def add_tokens_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--tokens", type=Path, metavar="FILE", help="the read and admin tokens to accept")


def add_batch_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--batch", type=positive, default=32, help="the most requests to merge into a batch")
