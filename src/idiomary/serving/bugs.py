"""What a caller learns of a bug in the server."""

import logging

from idiomary.errors import IdiomaryError
from idiomary.rpc import calls
from idiomary.serving.logs import log


def public_error(error: Exception) -> IdiomaryError:
    """The error as a caller may see it. A bug's own text and traceback go only to the log."""
    if isinstance(error, IdiomaryError):
        return error
    log("bug", logging.ERROR, error=error)
    return IdiomaryError(f"the server failed; its log has the details under request {calls.current().id}")
