"""Make TypeScript's table of library types, by analysing the declarations of the language and of Node.js.

    npm install --prefix FOLDER typescript@6.0.3 @types/node@22.20.8
    python scripts/typescript_library.py FOLDER/node_modules

The table holds names and types only. The declarations name some things in ways that no programmer writes,
such as `ArrayConstructor.from` and `NodeJS.Process.cwd`, and those get their usual names here.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from idiomary.languages import typescript
from idiomary.languages.typescript import builtins
from idiomary.languages.typescript.analysis import analyse
from idiomary.sast.references import BUILTINS, arguments_of, last_word, split
from idiomary.sast.typed.notation import CALL, FUNCTION, NEW, RECORD, STATIC

Rows = dict[str, str]

TABLE = Path(typescript.__file__).with_name("library.tsv")

_START = r"(?<![\w./<$])"
_RENAMED = {
    r"builtins\.NodeJS\.EventEmitter\b": "events.EventEmitter",
    r"builtins\.NodeJS\.Process\b": "builtins.process",
    r"builtins\.Console\b": "builtins.console",
    r"builtins\.ImportMeta\b": "builtins.import.meta",
    r"builtins\.CallableFunction\b": "builtins.Function",
    r"path\.path(\.PlatformPath)?\b": "path",
    r"builtins\.\w+EventMap\(\)\.<index>": "builtins.Event()",
    # These modules export one class or function, and hang all else that they offer on that.
    r"(stream|events|module)\.(Stream|EventEmitter|Module)\.(?=[A-Z][a-z]|pipeline|finished)": r"\1.",
    r"(assert|test)\.\1\.": r"\1.",
}
_DROPPED = re.compile(
    r".*(<computed>|__promisify__).*|(assert|assert/strict|path)\.default|assert\.assert\(\)|path(\(\))?"
    r"|builtins\.(process|console|\w+Constructor\..*)|(buffer\.(Buffer|Blob|File)|url\.URL(SearchParams)?|util\.Text..coder)\b.*"
)
_BY_HAND = {
    # What the declarations compute with conditional or mapped types, or leave to structural typing.
    "builtins.Record()": "<class>[K=&V=]()",
    "builtins.Record.<index>": "<$V>",
    "builtins.Iterator.<item>": "<$T>",
    "builtins.AsyncIterator.<item>": "<$T>",
    "builtins.PromiseLike.<await>": "<$T>.<await>",
    "builtins.Promise()": "<class>[T=,builtins.PromiseLike[<$T>]()]()",
    "builtins.Array()": "<class>[T=,builtins.Iterable[<$T>](),builtins.ArrayLike[<$T>]()]()"
    "|<fn>[,builtins.Array(),<rest>()]()",
    "builtins.Set()": "<class>[T=,builtins.Iterable[<$T>]()]()",
    "builtins.Map()": "<class>[K=&V=,builtins.Iterable[<tuple>[<$K>,<$V>]()]()]()",
    "builtins.IteratorObject()": "<class>[T=&TReturn=&TNext=,builtins.Iterator[<$T>](),"
    "builtins.Iterable[<$T>]()]()",
    "builtins.IterableIterator()": "<class>[T=,builtins.Iterator[<$T>](),builtins.Iterable[<$T>]()]()",
    "builtins.globalThis": "",
    # What has two names.
    "path/posix.default": "path",
    "path/win32.default": "path",
    "console.default": "builtins.console",
    "process.default": "builtins.process",
    "events.EventEmitter.EventEmitter": "events.EventEmitter",
    **{f"buffer.{name}": BUILTINS + name for name in ("Buffer", "Blob", "File")},
    **{f"url.{name}": BUILTINS + name for name in ("URL", "URLSearchParams")},
    **{f"util.{name}": BUILTINS + name for name in ("TextDecoder", "TextEncoder")},
}


def declaration_files(modules: Path) -> list[Path]:
    """In the order in which overloads are tried. Node's `setTimeout` says more than a browser's."""
    library, node = modules / "typescript/lib", modules / "@types/node"
    later = [path for path in sorted(library.glob("lib.es[2n]*.*.d.ts")) if "full" not in path.name]
    nodes = [
        path
        for path in sorted(node.rglob("*.d.ts"))
        if not re.search("ts5|web-gl|compat|generated", str(path))
    ]
    return [
        library / "lib.es5.d.ts",
        library / "lib.decorators.d.ts",
        *later,
        *nodes,
        library / "lib.dom.d.ts",
    ]


def gathered(files: Iterable[Path]) -> Rows:
    rows: Rows = {}
    for path in files:
        outline = analyse(path.read_text("utf-8"), BUILTINS[:-1], path.name).outline
        for name, declared in (*outline.types.items(), *outline.functions.items()):
            _add(rows, name + "()", declared)
        for name, origins in outline.values.items():
            _add(rows, name, "".join(origins[:1]))
    return {name: _qualified(name, text, rows) for name, text in rows.items()}


def _add(rows: Rows, name: str, declared: str) -> None:
    """Declarations of one name add up. A variable has the type that is declared last."""
    if name in rows and name.endswith("()"):
        declared = "|".join(dict.fromkeys(split(f"{rows[name]}|{declared}", "|")))
    rows[name] = declared or rows.get(name, "")


def _qualified(name: str, text: str, rows: Rows) -> str:
    """A namespace may be spread over files, and a file alone cannot tell what the others put in it."""
    scopes = list(accumulate(name.split("."), "{}.{}".format))[::-1]

    def full_name(word: re.Match[str]) -> str:
        return next((f"{scope}.{word[0]}" for scope in scopes if f"{scope}.{word[0]}()" in rows), word[0])

    return re.sub(_START + r"[A-Za-z]\w*(?=[(\[]|$)", full_name, text)


def join_statics(rows: Rows) -> None:
    """Make one class of each `var Array: ArrayConstructor` and its `interface Array`."""
    members = defaultdict(list)
    for name in rows:
        members[name.rpartition(".")[0] + "()"].append(name)
    for name in [name for name in rows if name.startswith(BUILTINS) and name + "()" in rows]:
        held, statics = rows.pop(name), {}
        if held.endswith("Constructor()"):
            statics = {last_word(each): rows[each] for each in members[held]}
        elif held.startswith(RECORD):
            fields = (field.partition("=") for field in arguments_of(held))
            statics = {
                f"{word}()" if type_.startswith(FUNCTION) else word: type_ for word, _, type_ in fields
            }
        for word, declared in statics.items():
            if word == CALL + "()":
                _add(rows, name + "()", declared)
            elif word != "prototype":
                is_method = word.endswith("()") and NEW not in word
                _add(
                    rows,
                    f"{name}.{word}",
                    re.sub(rf"(^|\|){FUNCTION}", rf"\1{STATIC}", declared) if is_method else declared,
                )


def renamed(rows: Rows) -> Rows:
    text = "\n".join(f"{name}\t{declared}" for name, declared in rows.items())
    for old, new in _RENAMED.items():
        text = re.sub(_START + old, new, text)
    result: Rows = {}
    for line in text.split("\n"):
        _add(result, *line.split("\t"))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("modules", type=Path, help="a node_modules that holds typescript and @types/node")
    files, table = declaration_files(parser.parse_args().modules), builtins.library_types()
    for _ in range(2):  # The first reading only finds which names are global.
        rows = gathered(files)
        table.clear()
        table.update(rows)
        vars(builtins.GLOBALS).clear()
    join_statics(rows)
    rows = {name: each for name, each in renamed(rows).items() if not _DROPPED.fullmatch(name)} | _BY_HAND
    for name in rows.keys() - {name.rpartition(".")[0] + "()" for name in rows}:
        rows[name] = rows[name].replace("<class>[]()|<fn>", "<fn>")  # Its namespace is now empty.
    TABLE.write_text("".join(f"{name}\t{rows[name]}\n" for name in sorted(rows)), "utf-8")


if __name__ == "__main__":
    main()
