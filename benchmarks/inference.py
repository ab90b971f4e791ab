"""Hold the classes that Idiomary gives to method calls against those that jedi gives.

    python -m benchmarks.inference PROJECT... [--calls N] [--cache FOLDER] [--misses]

Each project is a folder to import from. Both tools see that project and the standard library, and no other
package's code. A seeded sample is drawn from the calls `receiver.name(...)` whose receiver is not a dotted
name that starts with an import, since most of those need no inference.

jedi *attributes* a call if its `goto` gives methods of classes, and nothing else. Idiomary *agrees* if the
nearest API under which it files the call is one of those methods. Classes have several names and inherit
methods, so jedi is also asked which definition that API's name leads to. Recall is the share of attributed
calls on which they agree. Precision is the same share among those that Idiomary also files under some API.
"""

import argparse
import ast
import json
import random
import sys
import sysconfig
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import jedi
import numpy as np

import idiomary
from idiomary.sast.graph import UseKind


class Call(NamedTuple):
    path: str
    line: int  # where the call starts
    word: str
    word_line: int
    word_column: int


def method_calls(project: Path, path: Path) -> list[Call]:
    """Those of one file that are alone on their line with their name, so that a line identifies them."""
    try:
        text = path.read_text("utf-8")
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    imported = {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    callees = [n.func for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Attribute)]
    on_line = Counter((callee.lineno, callee.attr) for callee in callees)
    lines, calls = text.split("\n"), []
    for callee in callees:
        head = callee.value
        while isinstance(head, ast.Attribute):
            head = head.value
        if on_line[callee.lineno, callee.attr] == 1 and getattr(head, "id", "") not in imported:
            end = len(lines[callee.end_lineno - 1].encode()[: callee.end_col_offset].decode())
            relative = path.relative_to(project).as_posix()
            calls.append(Call(relative, callee.lineno, callee.attr, callee.end_lineno, end - 1))
    return calls


class Jedi:
    """jedi's answers about one project. It is slow, so they are kept in a file."""

    def __init__(self, project: Path, cache: Path) -> None:
        self._folder, self._file = project, cache / f"{project.name}-{jedi.__version__}.json"
        self._project = jedi.Project(
            project, sys_path=[str(project), sysconfig.get_path("stdlib")], smart_sys_path=False
        )
        self._answers = json.loads(self._file.read_text("utf-8")) if self._file.exists() else {}

    def save(self) -> None:
        self._file.write_text(json.dumps(self._answers), "utf-8")

    def called(self, call: Call) -> list[str]:
        key = f"{call.path}:{call.word_line}:{call.word_column}"
        if key not in self._answers:
            script = jedi.Script(path=self._folder / call.path, project=self._project)
            self._answers[key] = _methods(script, call.word_line, call.word_column)
        return self._answers[key]

    def named(self, api: str) -> list[str]:
        if api not in self._answers:
            steps = api.split(".")
            imports = "; ".join(f"import {'.'.join(steps[:end])}" for end in range(1, len(steps) - 1))
            script = jedi.Script(f"{imports}\n{api}", project=self._project)
            self._answers[api] = _methods(script, 2, len(api) - 1)
        return self._answers[api]


def _methods(script: jedi.Script, line: int, column: int) -> list[str]:
    try:
        found = script.goto(line, column, follow_imports=True)
        if all(name.type == "function" and name.parent().type == "class" for name in found):
            return sorted({f"{name.module_name}.{name.parent().name}.{name.name}" for name in found})
    except Exception as error:  # jedi fails on some code, and then has no answer
        print(f"jedi failed: {error!r}"[:100], file=sys.stderr)
    return []


def filed_under(project: Path, calls: list[Call]) -> dict[Call, str]:
    """The nearest API under which an index of the project files each call, or ""."""
    with tempfile.TemporaryDirectory() as scratch:
        engine = idiomary.open(Path(scratch) / "index")
        engine.index(project, embeddings=False)
        corpus, apis = engine.corpus(), {}
        for word in {call.word for call in calls}:
            uses = corpus.word(word)
            for term in np.flatnonzero(uses.kinds == UseKind.CALL)[:, None]:
                for position, rows in enumerate(uses.select(term)):
                    for place in (corpus.locate(position, row) for row in rows.tolist()):
                        apis[place.path, place.line, word] = uses.apis(term)[0]
        return {call: next(iter(apis.get(call[:3], ())), "") for call in calls}


def sample(project: Path, count: int) -> list[Call]:
    calls = [call for path in sorted(project.rglob("*.py")) for call in method_calls(project, path)]
    return sorted(random.Random(0).sample(calls, min(count, len(calls))))


def compare(project: Path, calls: list[Call], peer: Jedi, *, list_misses: bool) -> Counter[str]:
    counts = Counter(sampled=len(calls))
    for call, api in filed_under(project, calls).items():
        if expected := peer.called(call):
            # A class inside a function has no name that could be imported, so only its own is compared.
            is_local = any(name.split(".")[-2:] == api.split(".")[-2:] for name in expected)
            agrees = bool(api) and (is_local or not set(expected).isdisjoint(peer.named(api)))
            counts.update(attributed=1, answered=bool(api), agreed=agrees)
            if list_misses and not agrees:
                print(f"{call.path}:{call.word_line}: jedi {' '.join(expected)}; Idiomary {api or 'nothing'}")
        else:
            counts.update(ours_alone=bool(api))
    peer.save()
    return counts


def report(name: str, counts: Counter[str]) -> None:
    recall, precision = (counts["agreed"] / max(counts[whole], 1) for whole in ("attributed", "answered"))
    print(
        f"{name}: jedi attributes {counts['attributed']} of {counts['sampled']} calls; "
        f"recall {recall:.3f}, precision {precision:.3f} of {counts['answered']}; "
        f"Idiomary alone files {counts['ours_alone']:d} more"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", metavar="PROJECT", type=Path, nargs="+")
    parser.add_argument("--calls", type=int, default=150, help="sampled from each project")
    parser.add_argument("--cache", type=Path, help="a folder that keeps jedi's answers between runs")
    parser.add_argument("--misses", action="store_true", help="list the calls on which they do not agree")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        for project in map(Path.resolve, options.projects):
            calls = sample(project, options.calls)
            counts = compare(project, calls, Jedi(project, cache), list_misses=options.misses)
            report(project.name, counts)
            total.update(counts)
    report("all", total)


if __name__ == "__main__":
    main()
