"""Put what a use lacks into words, with a place that has it, and honour the comments that silence it."""

import re

import numpy as np

from idiomary.engine.queries.uses import place
from idiomary.engine.review import steps
from idiomary.engine.review.findings import Finding
from idiomary.engine.review.lacking import Lack
from idiomary.engine.review.peers import Peer
from idiomary.engine.review.steps import Step
from idiomary.engine.review.unseen import WORD
from idiomary.idioms.examples.cutting import FileCutter
from idiomary.idioms.examples.statements import completed_in
from idiomary.sast import kinds, labels
from idiomary.sast.graph import UseKind
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

# The kind of finding, and what the use does not do.
_PHRASES = {
    steps.KEYWORD: ("keyword", "pass `{step}` to `{api}`"),
    steps.AWAIT: ("await", "await {result}"),
    steps.CLOSE: ("close", "close {result}"),
    steps.CHECK: ("check", "check {result}"),
    steps.ON_RESULT: ("call", "call `{step}` on {result}"),
    steps.PASSED: ("call", "pass {result} to `{step}`"),
    steps.USED: ("result", "use {result}"),
    steps.ON_RECEIVER: ("call", "call `{step}` as well as `{api}`"),
    steps.MEMBER: ("override", "define `{step}` in this subclass of `{api}`"),
    steps.SUPER: ("super", "call the inherited `{api}`"),
}
_EXAMPLES_TRIED = 3
_MAX_TEXT = 300  # characters of a line


def finding_of(corpus: Corpus, code: Segment, lack: Lack) -> Finding:
    step, api = Step.of(lack.code), lack.suspect.subject.name
    taker, example = _example(corpus, lack)
    kind, phrase = _PHRASES[step.kind]
    written = _written(corpus, step, taker, lack.code) or kind
    result = f"result {step.part} of `{api}`" if step.part else f"the result of `{api}`"
    if step.part == steps.ERROR:
        result = f"the error from `{api}`"
    if written == "()":
        phrase = "call {result}"
    graph, (_, unit, line) = code.graph(0), code.sites.item(lack.suspect.row)
    start = graph.span(code.unit_bounds.item(unit))[0]
    _, path, line_in_cell, cell = code.locate(0, line)
    counts = f"{len(lack.takers)} of {lack.total} similar places do"
    return Finding(
        path=path,
        line=line_in_cell,
        cell=cell,
        text=graph.source.split(b"\n")[line - 1].decode().strip()[:_MAX_TEXT],
        function=corpus.language.documentation.header(graph.source, start).name if unit else "",
        api=api,
        kind=kind,
        step=written,
        message=f"Does not {phrase.format(step=written, api=api, result=result)}; {counts}.",
        support=len(lack.takers),
        total=lack.total,
        example=place(corpus, corpus.locate(taker.position, taker.row)),
        example_code=example,
    )


def is_silenced(code: Segment, row: int, finding: Finding, mark: str) -> bool:
    """By a comment on a line of the call, or on a line of its own above it."""
    lines, (node, _, line) = code.source(0).decode().split("\n"), code.sites.item(row)
    graph = code.graph(0)
    last = line + (graph.text(node).count("\n") if graph.kind(node) == kinds.CALL else 0)
    first = line - 1
    while first and lines[first - 1].lstrip().startswith(mark):
        first -= 1
    comment = re.compile(rf"{re.escape(mark)}.*\bidiomary: *ignore\b(?:\[([^]]*)\])?")
    names = {finding.kind, *WORD.findall(finding.step)}
    found = filter(None, map(comment.search, lines[first:last]))
    return any(each[1] is None or names.intersection(WORD.findall(each[1])) for each in found)


def _written(corpus: Corpus, step: Step, taker: Peer, code: int) -> str:
    segment = corpus.segments[taker.position]
    if not step.label and step.kind not in (steps.CLOSE, steps.SUPER):
        return ""
    label = segment.label(step.label or segment.field_at("label", np.array([taker.steps[code]])).item()) or ""
    if label == labels.WITH:
        return ""
    if step.kind == steps.MEMBER:
        return str(WORD.findall(label)[-1])
    written = label.replace("#", "").removeprefix("builtins.")
    return written.removesuffix("=") if step.kind == steps.KEYWORD and step.part else written


def _example(corpus: Corpus, lack: Lack) -> tuple[Peer, str]:
    """The shortest of the most similar places that set a good example."""

    def quality(taker: Peer) -> float:
        segment = corpus.segments[taker.position]
        return float(segment.files["quality"][segment.site_files[taker.row]])

    tried = sorted(lack.takers, key=quality, reverse=True)[:_EXAMPLES_TRIED]
    examples = [(taker, _excerpt(corpus, taker, lack)) for taker in tried]
    return min(examples, key=lambda each: (not each[1], len(each[1])))


def _excerpt(corpus: Corpus, taker: Peer, lack: Lack) -> str:
    segment = corpus.segments[taker.position]
    nodes = np.array([segment.sites["node"][taker.row], taker.steps[lack.code]], np.int64)
    marked = nodes.tolist() if lack.suspect.subject.kind == UseKind.CALL else nodes.tolist()[:1]
    cutter = FileCutter(segment, int(segment.site_files[taker.row]), corpus.resolver)
    excerpt = cutter.cut(completed_in(segment, nodes), marked)
    return excerpt.code if excerpt else ""
