"""Turns folders, git repositories and archives into source files. It knows no language."""

from idiomary.sources.document import Document, as_text
from idiomary.sources.links import permalink
from idiomary.sources.listing import Skipped
from idiomary.sources.opening import location_of, open_source
from idiomary.sources.reading import ReadFailed
from idiomary.sources.rules import FileRules, Languages, Role, Root
from idiomary.sources.source import Source
from idiomary.sources.urls import redact

__all__ = [
    "Document",
    "FileRules",
    "Languages",
    "ReadFailed",
    "Role",
    "Root",
    "Skipped",
    "Source",
    "as_text",
    "location_of",
    "open_source",
    "permalink",
    "redact",
]
