"""The ways to say what is to be indexed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from idiomary.sources.hosts import Organisation
from idiomary.store.manifest import Repository


@dataclass(frozen=True)
class SourceSpec:
    """A folder, file, archive or git URL, with the name and the git ref to index it under."""

    location: str | os.PathLike[str]
    name: str | None = None
    ref: str | None = None
    reuse: bool = False
    """For a query: use the repository that has this location, keep its pin, and add no file twice."""


@dataclass(frozen=True, kw_only=True)
class Discovered(SourceSpec):
    """A repository that an organisation's listing gave."""

    organisation: str
    files_url: str
    listed_with_token: bool


def rediscovered(name: str, known: Repository) -> Discovered:
    """The source of a discovered repository, from what the index keeps of it."""
    return Discovered(
        f"{known.location}.git",
        name,
        organisation=known.organisation,
        files_url=known.link.removesuffix(f"{known.commit}/"),
        listed_with_token=known.listed_with_token,
    )


SourceLike = str | os.PathLike[str] | SourceSpec | Organisation


def specs_of(sources: SourceLike | Sequence[SourceLike]) -> tuple[list[SourceSpec], list[Organisation]]:
    listed = [sources] if isinstance(sources, str | os.PathLike | SourceSpec | Organisation) else sources
    plain = [each for each in listed if not isinstance(each, Organisation)]
    specs = [each if isinstance(each, SourceSpec) else SourceSpec(each) for each in plain]
    return specs, [each for each in listed if isinstance(each, Organisation)]
