"""Every failure that Idiomary reports. Messages say what failed and what to do about it."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class IdiomaryError(Exception):
    """The base of all errors that a caller can expect."""


class SourceError(IdiomaryError):
    """A source is missing, cannot be fetched, or is past a limit."""


class UnreadableFile(IdiomaryError):
    """One file cannot be indexed. The run goes on and records the reason."""


class InvalidRequest(IdiomaryError):
    """A query or an option is malformed or past a limit."""


class NotFound(IdiomaryError):
    """The index, repository or idiom that a request names does not exist."""


class NoIndex(NotFound):
    """Nothing has been indexed at a location, which is the only argument."""

    def __str__(self) -> str:
        return f"there is no index at {self.args[0]}; make one with `idiomary index SOURCE`"


class NameConflict(IdiomaryError):
    """Two different sources claim one repository name."""


class IndexBusy(IdiomaryError):
    """Another process is writing to the index."""


class IndexDamaged(IdiomaryError):
    """A part of the index is missing or fails its checksum."""


class IndexTooNew(IdiomaryError):
    """The index was written in a format that this release does not know."""


class StorageError(IdiomaryError):
    """The index cannot be read or written, for example because the disk is full."""


class ModelError(IdiomaryError):
    """A model is missing, damaged, or not the one that made the index's embeddings."""


class Unavailable(IdiomaryError):
    """A server cannot be reached, or cannot answer now. Trying again later may help."""


class IndexOutdated(Unavailable):
    """An earlier release wrote the index, and no engine has upgraded it yet."""


class ModelUnavailable(Unavailable):
    """No embedder or no matcher can be reached. What needs no model still works."""


class ProviderUnavailable(Unavailable):
    """The sign-on provider cannot be reached. The log says why."""

    def __init__(self, message: str = "the sign-on provider does not answer; try again shortly") -> None:
        super().__init__(message)


class Overloaded(IdiomaryError):
    """A server's queue is full."""


class Unauthenticated(IdiomaryError):
    """The token is missing or unknown."""


class PermissionDenied(IdiomaryError):
    """The token, or the server's configuration, does not allow this."""


class DeadlineExceeded(IdiomaryError):
    """The caller's time ran out."""


class Cancelled(IdiomaryError):
    """The caller withdrew a request or an operation."""


class MissingExtra(IdiomaryError):
    """A feature needs packages that the base installation leaves out."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into one line that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        # This interpreter's pip finds Idiomary installed, so it fetches only the extra's own packages.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"idiomary[{extra}]"])
        raise MissingExtra(f"this needs {error.name}; run: {command}") from error
