"""The flags that several services have."""

from argparse import ArgumentParser
from pathlib import Path

from idiomary.serving.settings import address, origin, positive, seconds, secure_url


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
    """Who is let in: the holders of a file's tokens, and the users of a sign-on provider."""
    add = parser.add_argument
    add("--tokens", type=Path, metavar="FILE", help="the read and admin tokens to accept")
    add("--oidc-issuer", type=secure_url, metavar="URL", help="accept the users of this OpenID provider")
    add("--oidc-rules", type=Path, metavar="FILE", help="the repositories that each group may read")
    add("--oidc-groups-claim", default="groups", metavar="NAME", help="the claim that holds a user's groups")
    add("--oidc-audience", action="append", default=[], metavar="NAME", help="one to accept; repeatable")
    add("--oidc-ca", type=Path, metavar="FILE", help="the authority that signed the provider's certificate")
    add("--portal-url", type=origin, metavar="URL", help="the portal's address, as its users know it")
    add("--session-secret", default="", metavar="SECRET", help="what the portal signs sessions with")


def add_batch_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--batch", type=positive, default=32, help="the most requests to merge into a batch")


def add_segments_flag(parser: ArgumentParser) -> None:
    text = "hold them all, or share them out over Ray's nodes and the matchers"
    parser.add_argument("--segments", choices=("all", "shared"), default="all", help=text)
