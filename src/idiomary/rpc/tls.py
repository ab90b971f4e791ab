"""TLS for both ends of a connection."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from idiomary.errors import InvalidRequest

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Tls:
    """Holds the files' contents, so that it can go to workers that lack the files."""

    authority: bytes | None = None  # vouches for the other end
    key: bytes | None = None
    certificate: bytes | None = None

    @classmethod
    def load(cls, authority: File | None, key: File | None, certificate: File | None) -> "Tls":
        if bool(key) != bool(certificate):
            raise InvalidRequest("a TLS certificate and its key go together; give both")
        try:
            # gRPC would report a bad file only as a port that it cannot bind, or a handshake that fails.
            trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            if authority:
                trial.load_verify_locations(authority)
            if certificate:
                trial.load_cert_chain(certificate, key, password="")
            return cls(*(Path(file).read_bytes() if file else None for file in (authority, key, certificate)))
        except OSError as error:
            files = ", ".join(os.fspath(file) for file in (authority, certificate, key) if file)
            raise InvalidRequest(f"cannot use the TLS files {files}: {error}") from error

    def for_client(self) -> grpc.ChannelCredentials:
        """With no authority, the public ones are trusted."""
        return grpc.ssl_channel_credentials(self.authority, self.key, self.certificate)

    def for_server(self) -> grpc.ServerCredentials:
        """With an authority, every client must show a certificate from it."""
        assert self.key and self.certificate
        return grpc.ssl_server_credentials(
            [(self.key, self.certificate)], self.authority, bool(self.authority)
        )
