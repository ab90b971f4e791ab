"""Reads package.json and tsconfig.json, which may hold anything."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from idiomary.languages.typescript.files.paths import joined

Json = dict[str, Any]

_STRING = r'("(?>[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")
_FOLDER_OPTIONS = ("baseUrl", "outDir", "declarationDir")


def parse(text: str) -> Json | None:
    """JSON with comments and trailing commas, as tsc reads it. None if it is not a JSON object."""
    try:
        content = json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)).strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) else None


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> Iterator[str]:
    """All that a value holds, however deep, such as an export's targets under every condition."""
    pending = [value]
    while pending:
        if isinstance(each := pending.pop(), str):
            yield each
        elif isinstance(each, dict | list):
            pending += reversed(each.values() if isinstance(each, dict) else each)


def mapped(patterns: Json, key: str) -> Iterator[str]:
    """What a table such as `exports` or `paths` makes of a key. The pattern with the longest start wins."""
    yield from strings(patterns.get(key))
    starred = [pattern.partition("*") for pattern in patterns if "*" in pattern]
    for start, star, end in sorted(starred, key=lambda parts: -len(parts[0])):
        if key.startswith(start) and key.endswith(end) and len(key) >= len(start) + len(end):
            middle = key[len(start) : len(key) - len(end)]
            yield from (target.replace("*", middle) for target in strings(patterns[start + star + end]))


def compiler_options(path: str, files: Mapping[str, Json], packages: Mapping[str, str]) -> Json:
    """A tsconfig's options with those that it inherits. Folders are given from the top.

    `packages` has the folder of each package, for a tsconfig that extends one of theirs.
    """
    options: Json = {}
    pending, seen = [path], set()
    while pending:
        if (path := pending.pop()) in seen or path not in files:
            continue
        seen.add(path)
        folder, own = path.rpartition("/")[0], dict(table(files[path].get("compilerOptions")))
        for name in _FOLDER_OPTIONS:
            if isinstance(value := own.pop(name, None), str):
                own[name] = joined(folder, value)
        if "paths" in own:
            own["pathsBase"] = folder
        options = own | options
        for base in strings(files[path].get("extends")):
            places = [joined(folder, base)] + [
                joined(home, "." + base[len(name) :])
                for name, home in packages.items()
                if f"{base}/".startswith(f"{name}/")
            ]
            pending += [place + end for place in places for end in ("/tsconfig.json", ".json", "")]
    return options
