"""Modules that define a few names by each other, in circles.

No answer depends on what was asked before, or on what was indexed before.
"""

import re
import shutil
import sys

import idiomary
from tests.fuzz.mutations import RECURSION_LIMIT, showing

# `json` is also a library whose types are known.
FILES = [f"shop/json/{name}.py" for name in ("__init__", "a", "b/__init__", "b/A")]
FILES += ["shop/scripts/a.py", "tools/b.py"]
NAMES = ["a", "b", "A", "json", "load", "JSONDecoder"]
# `N` is a name, and `R` a way to reach one.
STATEMENTS = [
    "import json, N", "import json.N as N", "from json import N as N", "from .N import N", "from . import N",
    "from json.N import *", "from json import *", "from . import *", "__all__ = ['N', 'N']", "N = R",
    "N, N = R", "def N(): return R", "def N(N: N) -> N: R()", "def N() -> tuple[N, N]: ...", "R()", "R()",
    "class N(R, R): N = R", "class N(R):\n  def N(self): self.N = self.R; return super().R()",
    "class N:\n  @property\n  def N(self): return R\n  def __get__(self): return R", "with R as N: R()",
    "N = [R, R]", "N = R if N else R", "for N in R: R()", "N = R[0]", "N = list[N | N]", "N = (R, R)",
    "def _f(N): return R\nN = _f(R)", "def N(): yield R", "class N:\n  def __iter__(self): return self.R",
]  # fmt: skip


def resolution(folder):
    def run_case(rng):
        def part(hole):
            steps = rng.choices([".N", ".N", "()"], k=rng.randrange(4))
            return rng.choice(NAMES) if hole[0] == "N" else fill("N" + "".join(steps))

        def fill(form):
            return re.sub(r"\b[NR]\b", part, form)

        def index(paths, name):
            for path in paths:
                files[path] = fill("\n".join(rng.choices(STATEMENTS, k=10)))
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(files[path])
            idiomary.open(folder / name).index([folder / "shop", folder / "tools"], embeddings=False)

        files = {}
        shutil.rmtree(folder)
        index(FILES, "updated")
        index(rng.sample(FILES, 2), "updated")
        index([], "fresh")
        sys.setrecursionlimit(RECURSION_LIMIT)
        queries = [fill(rng.choice(["N", ".N", "json.N", "json.N.N", "N.N", "N().N"])) for _ in range(12)]
        with showing(files):
            forwards, backwards = (
                {query: engine.uses(query) for query in order}
                for order, name in ((queries, "updated"), (queries[::-1], "fresh"))
                for engine in [idiomary.open(folder / name)]
            )
            assert forwards == backwards, [query for query in queries if forwards[query] != backwards[query]]

    return run_case
