"""The log: one JSON object a line on standard error, with the id of the request that it belongs to."""

import json
import logging
from datetime import UTC, datetime

from idiomary.rpc import calls
from idiomary.sources import redact

_logger = logging.getLogger("idiomary")


def log(event: str, level: int = logging.INFO, *, error: Exception | None = None, **fields: object) -> None:
    """`error` adds its traceback."""
    _logger.log(level, event, exc_info=error, extra={"fields": fields})


def start_logging(service: str, level: str) -> None:
    """Other libraries' warnings take the same form."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(service))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(level.upper())


class _Json(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if call := calls.served():
            entry["request_id"] = call.id
        if record.exc_info:
            entry["traceback"] = redact(self.formatException(record.exc_info))
        return json.dumps(entry, default=str)
