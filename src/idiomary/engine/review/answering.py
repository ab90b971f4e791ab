"""Answer `review`.

Each file is analysed as indexing would (`reading`), and each use in it becomes a set of `steps`. The uses of
the same API are its `peers`. `lacking` holds a use against the most `similar` of those, and `phrasing` makes
a finding of each step that nearly all of them take.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from idiomary import deadlines
from idiomary.engine.answers import FileProblem, Finding, ReviewResponse
from idiomary.engine.queries.search import NO_EMBEDDINGS
from idiomary.engine.requests import Review, ReviewedFile
from idiomary.engine.review import diffs
from idiomary.engine.review.findings import MAX_CHARACTERS
from idiomary.engine.review.lacking import lacks
from idiomary.engine.review.phrasing import finding_of, is_silenced
from idiomary.engine.review.reading import earlier_of, language_of, patched, segment_of
from idiomary.engine.review.similar import Ranker, nearest_calls
from idiomary.errors import InvalidRequest, UnreadableFile
from idiomary.idioms.guided.guide import Guide
from idiomary.languages import LANGUAGES, language_named
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment


def review(corpora: list[Corpus], request: Review, guide: Guide) -> ReviewResponse:
    """`corpora` has one for each language that there is something to compare with."""
    files, diff, language = request.files, request.diff, request.language
    if (size := len(diff) + sum(len(file.text) + len(file.before) for file in files)) > MAX_CHARACTERS:
        raise InvalidRequest(
            f"the files and the diff have {size:,} characters, and the limit is {MAX_CHARACTERS:,}"
        )
    if not corpora[0].snapshot.manifest.model:
        raise InvalidRequest(f"`review` needs the matcher, but {NO_EMBEDDINGS}")
    patches = diffs.changed_files(diff)
    by_language = {each.language.name: each for each in corpora if each.held}
    if diff:
        given = {file.path: file for file in files}
        files = [given.get(path) or ReviewedFile(path, "") for path in patches]
    read: dict[str, list[tuple[ReviewedFile, Segment]]] = {name: [] for name in by_language}
    problems = []
    for file in files:
        deadlines.check()
        own = language_of(file)
        if (diff and not own) or (own and language and own != language_named(language).name):
            continue
        try:
            if not (corpus := by_language.get(own)):
                raise UnreadableFile(_why_alone(own))
            file = patched(file, patches[file.path], corpus) if diff else file
            read[own].append((file, code := segment_of(file, file.text, corpus)))
            if problem := code.text("problem", 0):
                problems.append(FileProblem(code.text("path", 0), problem, partly_read=True))
        except UnreadableFile as error:
            problems.append(FileProblem(file.path, str(error), partly_read=False))
    rank = partial(nearest_calls, guide)
    found = [
        each
        for name, pieces in read.items()
        for each in _new_findings(by_language[name], pieces, rank, request.all_steps)
    ]
    order = {file.path: number for number, file in enumerate(files)}
    shown = [finding for finding, is_shown in found if is_shown]
    shown.sort(key=lambda each: (order.get(each.path, 0), each.cell, each.line, each.api, each.step))
    return ReviewResponse(shown, sum(map(len, read.values())), len(found) - len(shown), problems)


def findings_in(
    corpus: Corpus,
    pieces: Sequence[Segment],
    rank: Ranker,
    earlier: Sequence[Segment | None] = (),
    *,
    all_steps: bool,
) -> list[list[tuple[Finding, bool]]]:
    """For each piece of code, its findings by line, each with whether no comment silences it."""
    found: list[list[tuple[Finding, bool]]] = [[] for _ in pieces]
    for lack in lacks(corpus, pieces, rank, earlier):
        if lack.is_ordinary and not all_steps:
            continue
        code, mark = pieces[lack.suspect.piece], corpus.language.conventions.comment
        finding = finding_of(corpus, code, lack)
        found[lack.suspect.piece].append((finding, not is_silenced(code, lack.suspect.row, finding, mark)))
    return [sorted(each, key=lambda pair: (pair[0].cell, pair[0].line, pair[0].step)) for each in found]


def _new_findings(
    corpus: Corpus, pieces: list[tuple[ReviewedFile, Segment]], rank: Ranker, all_steps: bool
) -> Iterator[tuple[Finding, bool]]:
    """Lines move, so a finding is old if the earlier text had the same one on a line that reads the same."""
    earlier = [earlier_of(file, code, corpus) for file, code in pieces]
    now = findings_in(corpus, [code for _, code in pieces], rank, earlier, all_steps=all_steps)
    changed = {n: code for n, code in enumerate(earlier) if code and pieces[n][0].before and now[n]}
    before = dict(
        zip(changed, findings_in(corpus, list(changed.values()), rank, all_steps=all_steps), strict=True)
    )
    for number, found in enumerate(now):
        old = Counter(_identity(finding) for finding, _ in before.get(number, ()))
        for finding, is_shown in found:
            old[_identity(finding)] -= 1
            if old[_identity(finding)] < 0:
                yield finding, is_shown


def _identity(finding: Finding) -> tuple[str, ...]:
    step = "" if finding.kind == "close" else finding.step  # which is written as the example does it
    return finding.function, finding.api, finding.kind, step, finding.text


def _why_alone(language: str) -> str:
    if language:
        return f"there is no {LANGUAGES[language].title} to compare it with"
    return "its name and its first line do not say which language it is in"
