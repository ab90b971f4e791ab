"""Turns folders, git repositories, archives and notebooks into source files."""

from idiomary.sources.decoding import decode
from idiomary.sources.document import Document, as_text
from idiomary.sources.links import permalink
from idiomary.sources.listing import Skipped
from idiomary.sources.opening import open_source
from idiomary.sources.source import Source
from idiomary.sources.urls import redact

__all__ = ["Document", "Skipped", "Source", "as_text", "decode", "open_source", "permalink", "redact"]
