"""Hold the graph against Python's own parser.

For every file that `ast` can parse, each call must be a call node on the same line,
and each method call a call site under the same word. The file must not be reported as broken.
Each base class and bare decorator must be one use of that kind, on the same line, unless it is a function's
own variable, a module, or a name that the file never binds.

    python -m benchmarks.agreement FOLDER...
"""

import argparse
import ast
import builtins
import importlib.util
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from idiomary.languages.python.modules import analyse
from idiomary.sast import kinds
from idiomary.sast.graph import UseKind
from idiomary.sast.references import paths_to


def header_uses(tree: ast.AST) -> dict[UseKind, tuple[Counter[int], Counter[int]]]:
    """The lines of base classes and bare decorators: those that surely have a name, and the others."""
    uses = {kind: (Counter[int](), Counter[int]()) for kind in (UseKind.SUBCLASS, UseKind.DECORATOR)}
    nodes = list(ast.walk(tree))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    definitions = [*functions, *(node for node in nodes if isinstance(node, ast.ClassDef))]
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {name for function in functions for name in _assigned(function)}
    names = {*dir(builtins), *_assigned(tree), *(definition.name for definition in definitions)}
    names |= {(node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    imports = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules = {path for alias in imports for path in paths_to(alias.asname or alias.name)}
    for definition in definitions:
        bases = [b.value if isinstance(b, ast.Subscript) else b for b in getattr(definition, "bases", [])]
        for kind, written in ((UseKind.SUBCLASS, bases), (UseKind.DECORATOR, definition.decorator_list)):
            for each in written:
                if isinstance(each, ast.Name | ast.Attribute):
                    is_named = isinstance(each, ast.Attribute) or each.id in names - variables
                    uses[kind][not is_named or ast.unparse(each) in modules][each.lineno] += 1
    return uses


def _assigned(tree: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def disagreement(text: str, tree: ast.AST) -> str:
    analysis = analyse(text, "module")
    graph = analysis.graph
    if analysis.error_line:
        return f"reported as broken at line {analysis.error_line}"
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    newlines = np.flatnonzero(np.frombuffer(graph.source, np.uint8) == ord("\n"))
    lines = (np.searchsorted(newlines, graph.ranges[:, 0]) + 1).tolist()
    expected = Counter(call.lineno for call in calls)
    found = Counter(lines[node] for node in np.flatnonzero(graph.nodes["kind"] == kinds.CALL))
    if expected != found:
        return f"calls missing on lines {sorted(expected - found)}, extra on {sorted(found - expected)}"
    methods = Counter((call.lineno, call.func.attr) for call in calls if isinstance(call.func, ast.Attribute))
    if missing := methods - Counter((lines[call.node], call.word) for call in analysis.calls):
        return f"no call site for {sorted(missing)}"
    for kind, (named, unnamed) in header_uses(tree).items():
        found = Counter(lines[use.node] for use in analysis.other_uses if use.kind == kind)
        if named - found or found - named - unnamed:
            missing, extra = sorted(named - found), sorted(found - named - unnamed)
            return f"{kind.name.lower()} uses missing on lines {missing}, extra on {extra}"
    return ""


def check(path: Path) -> tuple[str | None, Counter[str]]:
    """What is wrong with the file's graph, or None if `ast` cannot judge, and how much was checked."""
    warnings.simplefilter("ignore")
    try:
        text = importlib.util.decode_source(path.read_bytes())
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None, Counter()
    counts = Counter({kind.name.lower(): named.total() for kind, (named, _) in header_uses(tree).items()})
    return disagreement(text, tree), counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    paths = [
        path for folder in parser.parse_args().folders for path in folder.rglob("*.py") if path.is_file()
    ]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(check, paths, chunksize=50))
    verdicts = {path: verdict for path, (verdict, _) in zip(paths, results, strict=True)}
    counts = sum((counts for _, counts in results), Counter[str]())
    faults = {path: verdict for path, verdict in verdicts.items() if verdict}
    for path, verdict in faults.items():
        print(f"{path}: {verdict}")
    judged = sum(verdict is not None for verdict in verdicts.values())
    print(f"{judged - len(faults):,} of {judged:,} files agree; ast cannot parse {len(paths) - judged} more")
    print(f"They hold {counts['subclass']:,} named base classes and {counts['decorator']:,} bare decorators")
    return 1 if faults or not judged else 0


if __name__ == "__main__":
    sys.exit(main())
