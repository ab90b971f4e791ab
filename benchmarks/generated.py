"""Time and memory on generated files, of each shape that puts very many calls or reads in one unit or class.

    python -m benchmarks.generated [--bytes N] [--shape NAME]...

Each shape is indexed and queried at a tenth of the size and at the whole, in a process of its own. The table
gives CPU seconds at the whole size, with the ratio to the tenth, and the peak memory.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import idiomary
from idiomary.engine.embedded import Engine
from idiomary.sources.limits import MAX_FILE_BYTES


def _repeated(head: str, row: str, tail: str = "") -> Callable[[int], str]:
    return lambda rows: f"import json, os\n{head}{''.join(row.format(n) for n in range(rows))}{tail}\n"


def _chains(rows: int) -> str:
    """As long as the parser's limit on nesting allows."""
    lengths = [min(rows - start, 4000) for start in range(0, rows, 4000)]
    return "import json\n" + "".join(f"y = x{'.add(json.dumps(x))' * length}\n" for length in lengths)


def _nests(rows: int) -> str:
    depths = [min(rows - start, 2000) for start in range(0, rows, 2000)]
    return "import json\n" + "".join(f"y = {'json.dumps(' * depth}x{')' * depth}\n" for depth in depths)


_CLASS = "class Table(json.JSONEncoder):\n    def __init__(self):\n        self.x = os.getenv(p)\n"
# Each gives a file with so many calls of `json.dumps`, or reads of its result.
SHAPES: dict[str, Callable[[int], str]] = {
    "list": _repeated("T = [\n", "    json.dumps({}, x),\n", "]"),
    "dict": _repeated("T = {\n", "    'k{0}': json.dumps({0}),\n", "}"),
    "arguments": _repeated("os.getenv(\n", "    json.dumps({}),\n", "    key=1)"),
    "keywords": _repeated("json.dumps(\n", "    k{}=json.dumps(x),\n", ")"),
    "module": _repeated("", "v{0} = json.dumps({0})\nos.getenv(v{0})\n"),
    "block": _repeated("with open(p) as f:\n", "    json.dumps({})\n"),
    "reads": _repeated("def f(x, out):\n    y = x\n", "    out.append(json.dumps(y))\n    os.getenv(y)\n"),
    "functions": lambda rows: SHAPES["reads"](250) * (rows // 250),
    "chains": _chains,
    "nests": _nests,
    "global": _repeated("x = os.getcwd()\n", "def f{}():\n    os.getenv(x)\n    return json.dumps(x)\n"),
    "result": _repeated("x = json.dumps(os.getenv(p))\n", "def f{0}():\n    return x.split({0})\n"),
    "member": _repeated(_CLASS, "    def f{}(self):\n        return self.x.add(json.dumps(self.x))\n"),
    "methods": _repeated(_CLASS, "    def f{0}(self, a):\n        self.y{0} = json.dumps(self.f0(a))\n"),
}
# Ordinary uses give patterns that the generated ones lack, which are the slow ones to rule out.
ORDINARY = "import json, os\n" + "".join(
    f"def g{n}(a, out):\n    b = a.read()\n    b.check()\n    text = json.dumps(b, indent=2)\n"
    f"    out.write(os.getenv(text))\n    return [json.dumps({n}, a), os.getcwd()]\n"
    f"class E{n}(json.JSONEncoder):\n    def default(self, a):\n        return json.dumps(self.read(a))\n"
    for n in range(8)
)
QUERIES: dict[str, Callable[[Engine], object]] = {
    "search": lambda engine: engine.search("json.dumps"),
    "two APIs": lambda engine: engine.search("json.dumps os.getenv"),
    "base class": lambda engine: engine.search("json.JSONEncoder"),
    "neural": lambda engine: engine.search("json.dumps", method="neural"),
    "like": lambda engine: engine.like("out.append(json.dumps(y))"),
    "mine": lambda engine: engine.mine(),
    "profile": lambda engine: engine.profile("json.dumps"),
}


def source(shape: str, size: int) -> str:
    """The shape's file of nearly `size` bytes."""
    rows = size * 1000 // len(SHAPES[shape](1000))
    while len(text := SHAPES[shape](rows)) > size:
        rows = rows * size // len(text) - 1
    return text


def measure(text: str) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        root, seconds = Path(folder, "project"), {}
        root.mkdir()
        (root / "ordinary.py").write_text(ORDINARY)
        engine = idiomary.open(Path(folder, "index"))
        steps = {"parse": lambda engine: engine.index(root, embeddings=False), "embed": Engine.embed}
        for generated in ("", text):  # the first round loads the kernels
            (root / "table.py").write_text(generated)
            for name, run in (steps | QUERIES).items():
                start = time.process_time()
                run(engine)
                seconds[name] = time.process_time() - start
    return seconds


def _with_memory(shape: str, size: int) -> tuple[dict[str, float], float]:
    seconds = measure(source(shape, size))
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=int, default=MAX_FILE_BYTES)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    options = parser.parse_args()
    columns = ["Shape", "parse", "embed", *QUERIES, "Peak MB"]
    print(f"| {' | '.join(columns)} |\n|---{'|--:' * (len(columns) - 1)}|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for shape in options.shape or SHAPES:
            sizes = options.bytes // 10, options.bytes
            (small, _), (large, memory) = pool.map(_with_memory, [shape] * 2, sizes)
            cells = (f"{large[name]:.2f} ({large[name] / small[name]:.0f}x)" for name in large)
            print(f"| {shape} | {' | '.join(cells)} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
