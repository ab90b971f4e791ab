"""Make TypeScript's table of library types, by analysing the declarations of the language and of Node.js.

    npm install --prefix FOLDER typescript@6.0.3 @types/node@22.20.8
    python scripts/typescript_library.py FOLDER/node_modules

The table holds names and types only. The declarations name some things in ways that no programmer writes,
such as `ArrayConstructor.from` and `NodeJS.Process.cwd`, and those get their usual names here.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from idiomary.languages import typescript
from idiomary.languages.typescript import builtins
from idiomary.languages.typescript.analysis import analyse
from idiomary.sast.graph import Outline
from idiomary.sast.references import BUILTINS, split
from idiomary.sast.typed import notation

TABLE = Path(typescript.__file__).with_name("library.tsv")

_LIBRARIES = re.compile(r"lib\.(es5|es20\d\d\.(?!full)|esnext\.(?!full)|dom\.d|decorators\.d)")
_RENAMED = {
    "builtins.NodeJS.EventEmitter": "events.EventEmitter",
    "builtins.NodeJS.Process": "builtins.process",
    "builtins.Console": "builtins.console",
    "builtins.ImportMeta": "builtins.import.meta",
    "builtins.CallableFunction": "builtins.Function",
    "path.path.PlatformPath": "path",
}
# A module such as `stream` exports a class, and hangs all else that it offers on that.
_HUNG_ON_DEFAULT = re.compile(
    r"(?<![\w./])(stream\.Stream|events\.EventEmitter|path\.path|module\.Module)\.(?=[A-Z][a-z])"
)
_HUNG_FUNCTIONS = re.compile(
    r"(?<![\w./])(?:(assert)\.assert|(test)\.test|(stream)\.Stream(?=\.(?:pipeline|finished)))\."
)
# What the declarations compute with conditional or mapped types.
_BY_HAND = {
    "builtins.Record()": "<class>[K=&V=]()",
    "builtins.Record.<index>": "<$V>",
    "builtins.Iterator.<item>": "<$T>",
    "builtins.AsyncIterator.<item>": "<$T>",
    "builtins.Promise.<await>": "<$T>.<await>",
    "builtins.PromiseLike.<await>": "<$T>.<await>",
    "builtins.Promise()": "<class>[T=,builtins.PromiseLike[<$T>]()]()",
    "builtins.Array()": "<class>[T=,builtins.Iterable[<$T>](),builtins.ArrayLike[<$T>]()]()"
    "|<fn>[,builtins.Array(),<rest>()]()",
    "builtins.Object.<new>()": "<fn>[,builtins.Object(),<optional>()]()",
    "builtins.globalThis": "",
    "assert.default": "assert.ok",
    "assert/strict.default": "assert",
    "path/posix.default": "path",
    "path/win32.default": "path",
    "console.default": "builtins.console",
    "process.default": "builtins.process",
    **{f"buffer.{name}": BUILTINS + name for name in ("Buffer", "Blob", "File")},
    **{f"url.{name}": BUILTINS + name for name in ("URL", "URLSearchParams")},
    **{f"util.{name}": BUILTINS + name for name in ("TextDecoder", "TextEncoder")},
    "events.EventEmitter.EventEmitter": "events.EventEmitter",
}


def outlines(modules: Path) -> Iterator[Outline]:
    libraries = [
        path for path in sorted((modules / "typescript/lib").iterdir()) if _LIBRARIES.match(path.name)
    ]
    node = modules / "@types/node"
    others = [
        path
        for path in sorted(node.rglob("*.d.ts"))
        if not re.search("ts5|web-globals|compat|generated", str(path))
    ]
    for path in sorted(libraries, key=lambda path: "es5" not in path.name) + others:
        yield analyse(path.read_text("utf-8"), BUILTINS[:-1], path.name).outline


def gathered(modules: Path) -> dict[str, str]:
    """Declarations of one name add up, in the order in which the compiler tries them."""
    rows: defaultdict[str, list[str]] = defaultdict(list)
    for outline in outlines(modules):
        for table in (outline.types, outline.functions):
            for name, declared in table.items():
                rows[name + "()"] += split(declared, "|")
        for name, origins in outline.values.items():
            rows[name] = rows[name] or list(origins[:1])
    return {name: "|".join(dict.fromkeys(parts)) for name, parts in rows.items()}


def with_statics(rows: dict[str, str]) -> dict[str, str]:
    """Join each `var Array: ArrayConstructor` to its `interface Array`."""
    members = defaultdict(list)
    for name in rows:
        members[name.rpartition(".")[0]].append(name)
    for name, held in list(rows.items()):
        if not name.startswith(BUILTINS) or name.endswith("()") or name + "()" not in rows:
            continue
        if held.endswith("Constructor()"):
            for each in members[held[:-2]]:
                word, declared = each.rpartition(".")[2], rows.pop(each)
                if word == notation.CALL + "()":
                    rows[name + "()"] += "|" + declared
                elif word != "prototype":
                    _add(rows, f"{name}.{word}", declared)
        elif held.startswith(notation.RECORD):
            for word, _, type_ in (
                field.partition("=") for field in split(held[len(notation.RECORD) + 1 : -3], ",")
            ):
                if word and word != "prototype":
                    _add(
                        rows,
                        f"{name}.{word}()" if type_.startswith(notation.FUNCTION) else f"{name}.{word}",
                        type_,
                    )
        del rows[name]
    return rows


def _add(rows: dict[str, str], name: str, declared: str) -> None:
    if name.endswith("()") and notation.NEW not in name:
        declared = "|".join(
            each.replace(notation.FUNCTION, notation.STATIC, each.startswith(notation.FUNCTION))
            for each in split(declared, "|")
        )
    rows[name] = f"{rows[name]}|{declared}" if name in rows and name.endswith("()") else declared


def renamed(rows: dict[str, str]) -> dict[str, str]:
    old = re.compile(rf"(?<![\w./])({'|'.join(map(re.escape, _RENAMED))})(?![\w])")

    def rename(text: str) -> str:
        text = old.sub(lambda found: _RENAMED[found[1]], text)
        text = _HUNG_ON_DEFAULT.sub(lambda found: found[1].partition(".")[0] + ".", text)
        return _HUNG_FUNCTIONS.sub(lambda found: found[found.lastindex or 0] + ".", text)

    result: dict[str, str] = {}
    for name, declared in rows.items():
        name, declared = rename(name), rename(declared)
        result[name] = f"{result[name]}|{declared}" if name in result and name.endswith("()") else declared
    for name in (
        "builtins.process",
        "builtins.console",
        "path()",
        "path.path",
        "path.path()",
        "path.default",
    ):
        result.pop(name, None)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("modules", type=Path, help="a node_modules that holds typescript and @types/node")
    modules = parser.parse_args().modules
    table = builtins.library_types()
    table.clear()
    table.update(gathered(modules))  # The first reading only finds which names are global.
    vars(builtins.GLOBALS).clear()
    rows = renamed(with_statics(gathered(modules)))
    shadowed = tuple(
        f"{name}{mark}" for name, meaning in _BY_HAND.items() if meaning.startswith(BUILTINS) for mark in ".("
    )
    rows = {
        name: each
        for name, each in rows.items()
        if "<computed>" not in name and not name.startswith(shadowed)
    }
    rows |= _BY_HAND
    TABLE.write_text("".join(f"{name}\t{rows[name]}\n" for name in sorted(rows)), "utf-8")


if __name__ == "__main__":
    main()
