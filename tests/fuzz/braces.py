"""Mangled Java, TypeScript and Go. A file is refused with its cause, or gives a sound graph."""

from pathlib import Path

import numpy as np

from idiomary.ask.extraction import Extraction
from idiomary.errors import UnreadableFile
from idiomary.idioms.examples.statements import completed
from idiomary.languages import LANGUAGES
from idiomary.sast import kinds
from idiomary.sast.graph import Outline
from tests.fuzz.mutations import mutate_bytes, mutate_text, showing

INPUTS = Path(__file__).parent.parent / "inputs"
PIECES = [*"(){}[]<>,;:.=*&?@\n\"'`", "//", "/*", "...", "=>", "->", ":=", "::", "<-", "${", " _ ", " 1 "]
KEYWORDS = """if else for range switch case default select try catch finally return throw new class extends
interface struct enum record type func function var const let import export package static this super defer
go map chan await async as instanceof yield"""
PIECES += [f" {word} " for word in KEYWORDS.split()]
NESTINGS = [("f(", ")"), ("(", ")"), ("", ".b()"), ("", ".b"), ("", " + 1"), ("!", ""), ("", "[0]")]
FRAMES = {
    "java": ("class Deep { void deep() { x = %s; } }", [("a -> ", ""), ("new A(", ")"), ("a ? b : ", "")]),
    "typescript": ("x = %s;", [("a => ", ""), ("[", "]"), ("{a: ", "}"), ("function () { return ", "}")]),
    "go": (
        "func deep() { x = %s }",
        [("func() T { return ", "}"), ("T{a: ", "}"), ("&", ""), ("F[T](", ")")],
    ),
}


def target(name):
    language = LANGUAGES[name]
    paths = sorted(path for path in INPUTS.rglob("*") if path.name.endswith(language.files.suffixes))
    samples = [(path.name, path.read_text("utf-8")) for path in paths if path.is_file()]

    def run_case(rng):
        path, text = rng.choice(samples)
        if rng.random() < 0.03:
            frame, own = FRAMES[name]
            (opening, closing), depth = rng.choice(NESTINGS + own), rng.choice([30, 190, 900])
            text += "\n" + frame % (opening * depth + "a.b(c)" + closing * depth)
        for _ in range(rng.choice([0, 1, 1, 2, 6])):
            text = mutate_text(rng, text, PIECES)
        data = text.encode(errors="surrogatepass")
        with showing(data := mutate_bytes(rng, data) if rng.random() < 0.1 else data):
            check(language, path, data)

    return lambda _folder: run_case


def check(language, path, data):
    try:
        text = language.files.decode(path, data).text
        analysis = language.analyse(text, module := language.files.declared_module(text, "shop"), path)
    except UnreadableFile:
        return
    graph, uses = analysis.graph, analysis.calls + analysis.other_uses
    edges = np.frombuffer(graph.source + b" ", np.uint8)[graph.ranges]
    assert (edges >> 6 != 0b10).all(), "a node begins or ends inside a character"
    check_rings(graph.nodes)
    assert not [use for use in uses if " " in use.word + use.reference + use.receiver], "a term has a space"
    extraction = Extraction(analysis, module, language)
    list(extraction.components()), list(extraction.remarks()), extraction.callees()
    outlines = {module: Outline.joined([analysis.outline])}
    resolver = language.resolver(outlines.get, lambda _: "", language.conventions)
    for use in uses[:100] + uses[-10:]:
        resolver.apis(use.reference)
    for use in uses[:: len(uses) // 4 + 1]:
        statements = set(completed(graph.nodes, np.array([use.node])).tolist())
        language.cut(graph, statements, {use.node}, analysis.imports, None)


def check_rings(nodes):
    """The kernels go round a ring until they are back, and take its first binding for its only one."""
    following = np.arange(len(nodes)) + nodes["flow"]
    assert (np.sort(following) == np.arange(len(nodes))).all(), "a ring is not closed"
    flows = np.isin(nodes["kind"], (kinds.VARIABLE, kinds.BINDING))
    assert (flows == flows[following]).all(), "a variable's ring passes through something else"
