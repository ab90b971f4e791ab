"""The benchmarks still run. Their times are not judged here."""

import importlib
import os
import pkgutil
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from servers import program

import benchmarks
import idiomary
from benchmarks.timing.indexing import Build, Indexing
from benchmarks.timing.material import read_material
from benchmarks.timing.targets import Measured, show_scaling

ROOT = Path(benchmarks.__file__).parents[1]
MODULES = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
LEAST = "--queries", 3, "--rounds", 1, "--seed", 0

EVERY = ["CLI", "Python", "gRPC", "JSON", "MCP"]
SEARCHES = [
    "get",
    "commonest",
    "python",
    "go",
    "rare",
    "middling",
    "common",
    "several",
    "unknown",
    "filtered",
]
CELLS = {
    **dict.fromkeys(["search", *(f"search-{name}" for name in SEARCHES)], EVERY),
    **dict.fromkeys(["uses", "uses-possible", "uses-idiom", "show", "ask", "context"], EVERY),
    **dict.fromkeys(["search-exact", "search-neural", "like", "mine", "status"], EVERY[:4]),
    "review": EVERY,
    **dict.fromkeys(["complete", "profile"], EVERY[1:4]),
    "source": EVERY[1:],
    **dict.fromkeys(["index", "update", "compact", "remove"], EVERY[:3]),
}
GO = """package page

import "net/http"

func Kind(header http.Header) string {
	kind := header.Get("Content-Type")
	return http.CanonicalHeaderKey(kind)
}
"""
BRACES = {
    "Store.java": """class Store extends BaseCache {
    // Calls old.name() no more.
    Item get(String key) {
        log.info("see docs.page()");
        return items.find(key).first();
    }
}
""",
    "store.go": "func (s *Store) Get(key string) Item {\n\treturn items.find(key).first()\n}\n",
}


def module_text(number):
    """Over ten of these, `len` is very common, each `step` middling and each `only` rare."""
    steps = (
        f"def step_{step}(items):\n    return tools.step_{(4 * number + step) % 40}(items, {number})\n"
        for step in range(20)
    )
    return "\n".join(
        [
            "import json\nfrom kit0 import tools\n",
            f"def load_{number}(path):\n    with open(path) as file:\n        data = json.load(file)\n"
            f"    return isinstance(data, list) and len(data) + len(path) + data.only_{number}()\n",
            *steps,
            *(f"def idle_{each}():\n    pass\n" for each in range(60)),
        ]
    )


@pytest.fixture
def corpus(write, tmp_path):
    for kit in range(2):
        files = {f"kit{kit}/part{number}.py": module_text(number) for number in range(5 * kit, 5 * kit + 5)}
        write({f"kit{kit}/__init__.py": "", **files}, f"corpus/kit{kit}")
    tools = "".join(f"def step_{step}(items, number):\n    pass\n" for step in range(40))
    write({"kit0/tools.py": tools}, "corpus/kit0")
    return tmp_path / "corpus"


@pytest.fixture
def speed():
    path = os.pathsep.join(
        [*(str(Path(program(peer)).parent) for peer in ("rg", "csearch", "ast-grep")), os.environ["PATH"]]
    )

    def speed(*arguments):
        command = [sys.executable, "-m", "benchmarks.speed", *map(str, (*arguments, *LEAST))]
        ran = subprocess.run(
            command, cwd=ROOT, env={**os.environ, "PATH": path}, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    return speed


def measured_cells(output):
    (_, _, *columns), *rows = (re.split(r" *\| ", line) for line in output.splitlines() if " | " in line)
    figures = re.compile(r"[\d.,]+ / [\d.,]+  [\d.,e-]+x")
    return {
        feature: [column for column, cell in zip(columns, cells, strict=True) if figures.fullmatch(cell)]
        for feature, _, *cells in rows
    }


def stamps(folder):
    return {
        path: (path.stat().st_size, path.stat().st_ctime_ns) for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize("module", MODULES)
def test_a_benchmark_imports(module):
    importlib.import_module(module)


def test_calls_are_drawn_from_code_but_not_from_its_comments_or_strings(write):
    folder = write(BRACES)
    java, go = (read_material(folder / name, random.Random(0)) for name in BRACES)
    assert [call.name for call in java.calls] == ["log.info", "items.find", ".first"]
    assert (java.getters, go.getters) == (["Store.get"], ["Store.Get"])
    assert java.tasks == ["write a base cache that handles store"]


def test_every_feature_is_timed_through_every_interface_that_has_it(speed, corpus, write):
    write({"page.go": GO}, "corpus/page")
    before = stamps(corpus)
    output = speed(corpus, "--ast-grep")
    assert measured_cells(output) == CELLS
    assert re.search(
        r"^search, empty answers: " + ", ".join(rf"{name} 0 of \d" for name in EVERY), output, re.M
    )
    for label in ("index / compileall", "one-file update", "peak memory", "gRPC adds", "csearch", "ast-grep"):
        assert label in output
    assert stamps(corpus) == before


def test_the_other_shape_has_the_same_uses_and_a_reused_index_is_left_alone(speed, corpus, tmp_path):
    indexes = tmp_path / "indexes"
    idiomary.open(indexes / "corpus").index(sorted(corpus.iterdir()))
    before = stamps(corpus), stamps(indexes)
    output = speed(
        corpus, "--indexes", indexes, "--part", "query", "change", "shape", "--feature", "uses", "remove",
        "--interface", "gRPC", "--repositories", 6, "--updates", 2,
    )  # fmt: skip
    assert "corpus as 6 repositories" in output
    assert re.findall(r"total of uses differs +(\d+)", output) == ["0", "0"]
    assert "uses, updated / ordinary" in output
    assert (stamps(corpus), stamps(indexes)) == before


def test_the_last_corpus_is_compared_with_the_first(capsys):
    def measured(functions, seconds):
        return Measured("corpus", functions, 1, Indexing(1, Build(seconds, 1, 1, 1), None))

    show_scaling(measured(1000, 1), measured(10_000, 12))
    show_scaling(measured(1000, 1), measured(10_000, 14))
    verdicts = re.findall(r"per function .* = (\S+) +target 1.3x +(\w+)", capsys.readouterr().out)
    assert verdicts == [("1.200x", "met"), ("1.400x", "MISSED")]
