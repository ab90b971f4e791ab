"""Mangled files, archives and ignore files. A bad one is refused with its cause; a good one is read right."""

import ast
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import unicodedata
import warnings
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

import idiomary
from benchmarks.agreement import disagreement
from idiomary.ask.extraction import Extraction
from idiomary.errors import InvalidRequest, SourceError, UnreadableFile
from idiomary.idioms.examples.statements import completed
from idiomary.languages import DEFAULT, FILE_RULES
from idiomary.languages.python import documentation
from idiomary.languages.python.excerpts import cut
from idiomary.languages.python.modules import analyse
from idiomary.sast import kinds
from idiomary.sources import open_source
from tests.fuzz import grammar
from tests.fuzz.mutations import RECURSION_LIMIT, mutate_bytes, mutate_json, mutate_text, showing

TESTS = Path(__file__).parent.parent
SAMPLES = [path.read_bytes() for path in sorted(TESTS.glob("inputs/**/*.py")) if path.is_file()]
SAMPLES += (TESTS / "engine/attribution.txt").read_bytes().split(b"\n===")
SAMPLES = [sample for sample in SAMPLES if len(sample) < 3000]
ENCODINGS = [
    "latin-1",
    "utf-7",
    "utf-16",
    "cp037",
    "gbk",
    "idna",
    "punycode",
    "unicode_escape",
    "hex",
    "rot13",
]
NESTINGS = [("len(", ")"), ("[", "]"), ("", ".b()"), ("", ".b"), ("", " + 1"), ("-", ""), ("lambda: ", "")]
NESTINGS += [("", "[0]"), ("", "()"), ("a if b else ", ""), ("f'{", "}'"), ("a = ", ""), ("(", "")]
MAGICS = ["%time ", "%%time\n", "%timeit -n 1 ", "%%bash\n", "!ls '", "a = !ls", "a = %time ", "?", "\n"]


def python_file(rng):
    text = rng.choice(SAMPLES).decode(errors="replace") if rng.random() < 0.25 else grammar.module(rng)
    if rng.random() < 0.02:
        (opening, closing), depth = rng.choice(NESTINGS), rng.choice([30, 190, 900, 2900])
        text += "\n" + rng.choice(["len({})", "{}", "def f(a={}) -> {}: g()"]).replace(
            "{}", opening * depth + rng.choice(["json.load(f)", "json"]) + closing * depth
        )
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 6])):
        text = mutate_text(rng, text, grammar.PIECES)
    data = text.encode(errors="surrogatepass")
    if rng.random() < 0.05:
        data = f"# coding: {rng.choice(ENCODINGS)}\n".encode() + data
    return mutate_bytes(rng, data) if rng.random() < 0.1 else data


def notebook_cell(rng):
    text = grammar.module(rng)
    for _ in range(rng.choice([0, 0, 1, 3])):
        text = mutate_text(rng, text, [*grammar.PIECES, *MAGICS * 8])
    return text


def notebook_file(rng, cells):
    listed = [{"cell_type": "code", "source": rng.choice([cell, cell.splitlines(True)])} for cell in cells]
    content = {"metadata": {"kernelspec": {"name": "python3", "language": "python"}}}
    return content | rng.choice([{"cells": listed}, {"worksheets": [{"cells": listed}]}])


def parsed(text):
    """The tree, or None if Python's parser refuses the text."""
    with (
        warnings.catch_warnings(action="ignore"),
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
    ):
        return ast.parse(text)


def python(_folder):
    def run_case(rng):
        with showing(data := python_file(rng)):
            check_python(data)

    return run_case


def check_python(data):
    try:
        text = DEFAULT.files.decode("main.py", data).text
    except UnreadableFile:
        # Python overlooks bytes that it cannot decode in some comments, but the tools round it do not.
        assert not data.isascii() or parsed(data) is None, "refused, but Python reads it"
        return
    tree = parsed(text)
    try:
        analysis = analyse(text, "main")
    except UnreadableFile:
        assert tree is None, "refused, but Python reads it"
        return
    edges = np.frombuffer(analysis.graph.source + b" ", np.uint8)[analysis.graph.ranges]
    assert (edges >> 6 != 0b10).all(), "a node begins or ends inside a character"
    extraction = Extraction(analysis, "main", DEFAULT)
    list(extraction.components()), list(extraction.remarks())
    # The grammar lacks some rare forms, and then says so. Names are kept as written, not normalised.
    if tree and not analysis.error_line and unicodedata.is_normalized("NFKC", text):
        assert not (fault := disagreement(text, tree)), fault
    sys.setrecursionlimit(RECURSION_LIMIT)
    for definition in analysis.definitions:
        documentation.signature(analysis.graph.source, definition.start)
        documentation.parameter_descriptions(
            documentation.docstring_of(analysis.graph.source, definition.start)
        )
    calls = sorted(call.node for call in analysis.calls)
    calls = calls[: -1 : len(calls) // 4 + 1] + calls[-2:]
    units = (analysis.graph.nodes["kind"] == kinds.UNIT).cumsum()
    pairs = [[one, other] for one, other in pairwise(calls) if units[one] == units[other]]
    for marked in [[call] for call in calls] + pairs:
        statements = set(completed(analysis.graph.nodes, np.array(marked)).tolist())
        excerpt = cut(analysis.graph, statements, set(marked), analysis.imports)
        assert not excerpt or parsed("\n".join([*excerpt.imports, excerpt.code])), "an example does not parse"


def notebook(_folder):
    def run_case(rng):
        cells = [notebook_cell(rng) for _ in range(rng.randint(1, 3))]
        content = notebook_file(rng, cells)
        with showing(cells):
            check_cells(cells, DEFAULT.files.decode("a.ipynb", json.dumps(content).encode()))
        damaged = json.dumps(mutate_json(rng, content)).encode()
        for data in (damaged, mutate_bytes(rng, damaged)):
            with showing(data), suppress(UnreadableFile):
                DEFAULT.files.decode("a.ipynb", data).text.encode()

    return run_case


def check_cells(cells, document):
    """A cell of plain Python keeps its calls on their lines, whatever the other cells hold."""
    lines = document.text.split("\n")
    starts = [line - 1 for _, line in document.cells] + [len(lines)]
    kept = {cell: lines[starts[n] : starts[n + 1]] for n, (cell, _) in enumerate(document.cells)}
    for number, cell in enumerate(cells, 1):
        if tree := parsed(cell):
            read = parsed("\n".join(kept.get(number, [])) + "\n")
            assert read, "a valid cell was made invalid"
            assert call_lines(read) == call_lines(tree), "a valid cell lost calls"


def call_lines(tree):
    return sorted(node.lineno for node in ast.walk(tree) if isinstance(node, ast.Call))


def archive(folder):
    def run_case(rng):
        names = {"top/a.py", mutate_text(rng, "top/pkg/b.py", ["/", "..", "\\", ".", "a" * 120, "__init__"])}
        files = {name: rng.choice(SAMPLES) for name in sorted(names)}
        suffix = rng.choice(["zip", "whl", "tar", "tar.gz", "tar.bz2", "tar.xz"])
        try:
            data = pack(rng, files, suffix)
        except UnicodeError:  # a name that the format cannot hold
            return
        for _ in range(rng.choice([0, 1, 1, 2])):
            data = mutate_bytes(rng, data)
        (path := folder / f"shop-1.0.{suffix}").write_bytes(data)
        with showing((suffix, data)), suppress(SourceError), open_source(path, FILE_RULES) as source:
            json.dumps([source.paths, source.skipped], ensure_ascii=False).encode()
            for member in source.paths:
                assert all(map(str.isidentifier, source.module(member).split("."))), "no module name"
                with suppress(UnreadableFile):  # A plain tar has no checksum of its content.
                    assert source.read(member) in files.values() or suffix == "tar", "wrong bytes were read"

    return run_case


def pack(rng, files, suffix):
    sink = io.BytesIO()
    if suffix.startswith("tar"):
        layout = rng.choice([tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
        with tarfile.open(fileobj=sink, mode=f"w:{suffix[4:]}", format=layout) as packed:
            for name, data in files.items():
                info = tarfile.TarInfo(name)
                info.size, info.type = (
                    len(data),
                    rng.choice([tarfile.REGTYPE] * 20 + [tarfile.SYMTYPE, tarfile.DIRTYPE]),
                )
                packed.addfile(info, io.BytesIO(data))
    else:
        with zipfile.ZipFile(sink, "w") as packed:
            for name, data in files.items():
                packed.writestr(
                    zipfile.ZipInfo(name), data, rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
                )
    return sink.getvalue()


def gitignore(folder):
    names = ["a", "b", "ab", "[a]", "é", "a b", "!a", "-"]
    for path in (
        f"{top}/{inner}{name}.py" for top in names[:4] for inner in ("", "a/", "b/a/") for name in names
    ):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    git = ["git", "-C", folder, "-c", f"core.excludesFile={os.devnull}"]
    subprocess.run([*git, "init", "-q"], check=True)
    (folder / "kept.py").touch()
    subprocess.run([*git, "add", "kept.py"], check=True)
    pieces = [*names, *"**//?![]^-\\# \r", "**", ".py", "*.py", "[a-b]", "[:alpha:]", "[[:alpha:]]"]

    def run_case(rng):
        lines = ("".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(rng.randint(1, 30)))
        data = "\n".join(lines).encode()
        data = mutate_bytes(rng, data) if rng.random() < 0.3 else data
        if re.search(rb"[^/*\n]\*\*+\\?/", data):  # Some releases of git misread `a**/`.
            return
        (file := folder / rng.choice([".gitignore", "a/.gitignore"])).write_bytes(data)
        try:
            listed = subprocess.check_output([*git, "ls-files", "-coz", "--exclude-standard", "*.py"])
            with showing(data), open_source(folder, FILE_RULES) as source:
                assert not (odd := set(source.paths) ^ set(listed.decode().split("\0")[:-1])), odd
        finally:
            file.unlink()

    return run_case


def repository(folder):
    def run_case(rng):
        shutil.rmtree(folder)
        (folder / "shop").mkdir(parents=True)
        files = {f"{name}.py": python_file(rng) for name in [*grammar.NAMES, "__init__", "a b", "1"]}
        files["n.ipynb"] = json.dumps(notebook_file(rng, [notebook_cell(rng) for _ in range(4)])).encode()
        files["sound.py"] = b"import zlib\nzlib.crc32(b'')\n"
        for name, data in files.items():
            (folder / "shop" / name).write_bytes(data)
        engine = idiomary.open(folder / "index")
        (change,) = engine.index(folder / "shop").repositories
        for problem in change.status.problems:
            assert "could not be analysed" not in problem.reason, problem
        sys.setrecursionlimit(RECURSION_LIMIT)
        assert engine.uses("zlib.crc32").total == 1
        examples = [each.idiom for each in engine.mine(k=3).idioms]
        for api in ["json.load", "os.path.join", ".read", f"json.load {rng.choice(grammar.NAMES)}"]:
            answer = engine.search(api, k=5, method=rng.choice(["exact", "hybrid", "neural"]))
            assert answer.total_uses == engine.uses(api).total
            examples += answer.idioms
            engine.profile(api), engine.complete(api[:2])
        with suppress(InvalidRequest):
            examples += engine.like(python_file(rng).decode(errors="surrogateescape")).additions
        engine.context(f"read the file {rng.choice(grammar.NAMES)}")
        for example in examples:
            assert parsed("\n".join([*example.imports, example.code])), example
            engine.source("shop", example.sources[0].path)

    return run_case
