"""The declared list: a TOML file with a table for each repository or organisation."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from idiomary.engine.indexing.specs import SourceSpec
from idiomary.errors import InvalidRequest
from idiomary.sources.hosts import DIALECTS, Organisation

_CHOICES = {
    "include": "a list of globs",
    "exclude": "a list of globs",
    "forks": "true or false",
    "archived": "true or false",
    "prefix": "text",
}


class Declaration(NamedTuple):
    sources: dict[str, SourceSpec]  # by name
    organisations: dict[str, Organisation]  # by location

    @property
    def names(self) -> set[str]:
        return self.sources.keys() | self.organisations.keys()


def read_declaration(file: Path | None) -> Declaration:
    declaration = Declaration({}, {})
    try:
        for name, entry in tomllib.loads(file.read_text("utf-8-sig") if file else "").items():
            match entry:
                case {"location": str(location), **rest} if not rest:
                    declaration.sources[name] = SourceSpec(location, name)
                case {"location": str(location), "ref": str(ref), **rest} if not rest:
                    declaration.sources[name] = SourceSpec(location, name, ref)
                case dict() if len(entry.keys() & DIALECTS) == 1:
                    organisation = _organisation(name, entry)
                    if (
                        declaration.organisations.setdefault(organisation.location, organisation)
                        != organisation
                    ):
                        raise ValueError(f"[{name}] names the same organisation as an earlier table")
                case _:
                    raise ValueError(
                        f"[{name}] needs a location, and may have only a ref besides; "
                        f"or else the address of an organisation, as one of {', '.join(DIALECTS)}"
                    )
    except UnicodeDecodeError:
        raise InvalidRequest(f"cannot use the repository list {file}: save it as UTF-8") from None
    except (OSError, ValueError, InvalidRequest) as error:
        raise InvalidRequest(f"cannot use the repository list {file}: {error}") from error
    return declaration


def _organisation(name: str, entry: dict[str, Any]) -> Organisation:
    """Strict, because a misspelt `exclude` would otherwise index what it was to keep out."""
    (kind,) = entry.keys() & DIALECTS
    choices = {key: value for key, value in entry.items() if key != kind}
    for key, value in choices.items():
        if key not in _CHOICES:
            raise ValueError(f"[{name}] has {key!r}, but an organisation may have only {', '.join(_CHOICES)}")
        match key, value:
            case ("forks" | "archived", bool()) | ("include" | "exclude" | "prefix", str()):
                pass
            case ("include" | "exclude", list()) if all(isinstance(glob, str) for glob in value):
                pass
            case _:
                raise ValueError(f"in [{name}], {key} must be {_CHOICES[key]}")
    return Organisation(kind, str(entry[kind]), **choices)
