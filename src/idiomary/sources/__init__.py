"""Turns folders, git repositories, archives and notebooks into source files."""

from idiomary.sources.decoding import decode
from idiomary.sources.document import Document, as_text
from idiomary.sources.links import permalink
from idiomary.sources.listing import Skipped
from idiomary.sources.opening import location_of, open_source
from idiomary.sources.reading import ReadFailed
from idiomary.sources.source import Source
from idiomary.sources.urls import redact

__all__ = [
    "Document",
    "ReadFailed",
    "Skipped",
    "Source",
    "as_text",
    "decode",
    "location_of",
    "open_source",
    "permalink",
    "redact",
]
