"""Turns folders, git repositories and archives into source files. It knows no language."""

from idiomary.sources.document import Document, as_text, decode_utf8
from idiomary.sources.links import permalink
from idiomary.sources.listing import Skipped
from idiomary.sources.opening import location_of, open_source
from idiomary.sources.project import NO_TARGETS, Project, Root
from idiomary.sources.reading import ReadFailed
from idiomary.sources.rules import FileRules, Languages, Role
from idiomary.sources.source import Source
from idiomary.sources.urls import redact

__all__ = [
    "NO_TARGETS",
    "Document",
    "FileRules",
    "Languages",
    "Project",
    "ReadFailed",
    "Role",
    "Root",
    "Skipped",
    "Source",
    "as_text",
    "decode_utf8",
    "location_of",
    "open_source",
    "permalink",
    "redact",
]
