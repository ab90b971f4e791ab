"""Calls as tsc sees them. Needs `node`; dependencies are a node_modules with typescript 6 and @types/node.

A callee is judged if it has a name that a query could give. Local functions and variables have none, and nor
do the members of a type that is written in place.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.compilers.comparison import Call
from idiomary.languages import LANGUAGES
from idiomary.sources import Languages, open_source

# From the names in the library's declarations to those that programmers write.
_USUAL_NAMES = {
    r"^node:": "",
    r"Constructor\.": ".",
    r"Readonly(Array|Map|Set)\b": r"\1",
    r"(Callable|Newable)Function": "Function",
    r"builtins\.NodeJS\.EventEmitter\b": "events.EventEmitter",
    r"NodeJS\.Process\b": "process",
    r"\.Console\.": ".console.",
    r"ImportMeta": "import.meta",
    r"^path\.path\.PlatformPath": "path",
    r"^(stream|events|module)\.(Stream|EventEmitter|Module)\.(?=[A-Z]|pipeline|finished)": r"\1.",
    r"^(assert|test)\.\1\.": r"\1.",
    r"^assert\.assert$": "assert",
    r"^(url|util|buffer)\.(?=URL|Text..coder|Blob|Buffer)": "builtins.",
}


def calls(root: Path, paths: list[str], dependencies: str) -> Iterator[Call]:
    with open_source(root, Languages([LANGUAGES["typescript"].files])) as source:
        modules = {path: source.module(path) for path in paths}
    command = ["node", str(Path(__file__).with_name("calls.cjs")), dependencies, str(root)]
    for line in subprocess.check_output(command, input="\n".join(paths), text=True).splitlines():
        row = json.loads(line)
        names = [_full_name(path, words, modules) for path, words in row["declarations"] if words is not None]
        yield Call(row["path"], row["line"], row["word"], tuple(filter(None, names)), end=row["end"])


def _full_name(path: str, words: list[str | None], modules: dict[str, str]) -> str:
    if None in words or not (path in modules or "node_modules/" in path):
        return ""
    known = list(filter(None, words))
    if path in modules:
        return ".".join([modules[path], *known])
    known = known[known.index("global") + 1 :] if "global" in known else known
    name = ".".join(known).replace('"', "") if known[0].startswith('"') else ".".join(["builtins", *known])
    for pattern, replacement in _USUAL_NAMES.items():
        name = re.sub(pattern, replacement, name)
    return name
