"""Hold the graph against Python's own parser.

For every file that `ast` can parse, each call must be a call node on the same line,
and each method call a call site under the same word. The file must not be reported as broken.

    python -m benchmarks.agreement FOLDER...
"""

import argparse
import ast
import importlib.util
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from idiomary.languages.python.modules import analyse
from idiomary.sast import kinds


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
    return ""


def check(path: Path) -> str | None:
    """What is wrong with the file's graph, or None if `ast` cannot judge."""
    warnings.simplefilter("ignore")
    try:
        text = importlib.util.decode_source(path.read_bytes())
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None
    return disagreement(text, tree)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    paths = [
        path for folder in parser.parse_args().folders for path in folder.rglob("*.py") if path.is_file()
    ]
    with ProcessPoolExecutor() as pool:
        verdicts = dict(zip(paths, pool.map(check, paths, chunksize=50), strict=True))
    faults = {path: verdict for path, verdict in verdicts.items() if verdict}
    for path, verdict in faults.items():
        print(f"{path}: {verdict}")
    judged = sum(verdict is not None for verdict in verdicts.values())
    print(f"{judged - len(faults):,} of {judged:,} files agree; ast cannot parse {len(paths) - judged} more")
    return 1 if faults or not judged else 0


if __name__ == "__main__":
    sys.exit(main())
