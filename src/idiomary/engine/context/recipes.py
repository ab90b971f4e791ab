"""Spend a budget on code to adapt, then on the APIs that it needs, and then on the names of further ones."""

from idiomary.engine.answers import ContextEntry, ContextResponse, Skeleton
from idiomary.engine.context.apis import needed_apis
from idiomary.engine.context.entries import entry_for, fitted, with_example
from idiomary.engine.context.groups import Group
from idiomary.engine.context.neighbours import Neighbour
from idiomary.engine.context.ranking import Ranking
from idiomary.engine.context.skeletons import Cutter
from idiomary.engine.context.text import (
    Budget,
    count_tokens,
    describe_entry,
    describe_related,
    describe_skeleton,
)
from idiomary.engine.queries.uses import place
from idiomary.sast.references import BUILTINS
from idiomary.store.corpus import Corpus

# Shares of the budget. What a part does not spend goes to the next.
_SKELETON_SHARES = 0.42, 0.22
_MIN_FIRST_SKELETON = 300  # tokens; a small budget goes to it alone
_NAMES_SHARE = 0.16
_TOKENS_PER_LINE = 19  # with its share of the imports
_MIN_LINES, _MAX_LINES = 3, 80
_MODELS_TRIED = 3
_TOKENS_PER_EXAMPLE = 700  # of the budget, for each API that gets an example
_MAX_ENTRIES, _MAX_EXAMPLES, _MAX_RELATED = 40, 10, 60


def recipe(corpus: Corpus, ranking: Ranking, note: str, budget: int) -> ContextResponse | None:
    """None if no existing code is a model for the task, or none fits."""
    groups = ranking.groups()
    skeletons, shown = _skeletons(corpus, groups, budget)
    if not skeletons:
        return None
    asked = [api for api in ranking.asked if not api.startswith(BUILTINS)]  # a builtin only shares a word
    needed = needed_apis(corpus, groups[0], ranking.nearest, shown, asked)
    if groups[0].family:  # otherwise the model may be just what the task should call
        models = {corpus.resolver.public(each.api) for each in skeletons}
        needed = [api for api in needed if api not in models]
    # Code that only shares the task's words follows a library's API that may be all that the task needs.
    leads = bool(asked) and ranking.may_be_plain(groups[0]) and asked[0] in needed
    needed.sort(key=lambda api: not (leads and api == asked[0]))
    text = "".join(map(describe_skeleton, skeletons))
    tokens = Budget(max(budget - count_tokens(text) - int(budget * _NAMES_SHARE), 1))
    examples = min(budget // _TOKENS_PER_EXAMPLE, _MAX_EXAMPLES)
    called = corpus.resolver.public(groups[0].called)
    entries: list[ContextEntry] = []
    for api in needed[:_MAX_ENTRIES]:
        entry = entry_for(corpus, api)
        # A skeleton is an example already of the APIs in it.
        if sum(len(each.examples) for each in entries) < examples and (api not in shown or api == called):
            entry = with_example(corpus, entry)
        if not (fitting := fitted(entry, tokens)):
            break
        entries.append(fitting)
    text = _in_order(text, entries, leads)
    related = [api for api in needed[len(entries) :] if api not in shown][:_MAX_RELATED]
    left = budget - count_tokens(text)
    while count_tokens(describe_related(related)) > left:
        related.pop()
    text += describe_related(related)
    return ContextResponse(text, count_tokens(text), entries, note, skeletons, related)


def _in_order(skeletons: str, entries: list[ContextEntry], first_entry_leads: bool) -> str:
    parts = list(map(describe_entry, entries))
    parts.insert(int(first_entry_leads), skeletons)
    return "".join(parts)


def _skeletons(corpus: Corpus, groups: list[Group], budget: int) -> tuple[list[Skeleton], set[str]]:
    """One from each group, and the APIs that they show."""
    skeletons: list[Skeleton] = []
    shown: set[str] = set()
    last, left = None, budget
    for group, share in zip(groups, _SKELETON_SHARES, strict=False):
        limit = min(max(int(budget * share), 0 if last else _MIN_FIRST_SKELETON), left)
        for model in group.models(after=last)[:_MODELS_TRIED]:
            if cut := _skeleton(corpus, model, group, limit):
                skeleton, apis = cut
                skeletons.append(skeleton)
                shown |= apis
                last, left = model, left - count_tokens(describe_skeleton(skeleton))
                break
    return skeletons, shown


def _skeleton(corpus: Corpus, model: Neighbour, group: Group, limit: int) -> tuple[Skeleton, set[str]] | None:
    """The largest that fits, and the APIs that it shows."""
    source = place(corpus, model.file.locate(model.file.header(model.unit).start))
    cutter = Cutter(model, group, corpus.resolver)
    family = group.family and corpus.resolver.public(group.family)
    lines = min(limit // _TOKENS_PER_LINE, _MAX_LINES)
    while lines >= _MIN_LINES:
        excerpt, mentions = cutter.cut(lines)
        if not excerpt:
            break
        skeleton = Skeleton(model.name, excerpt.code, excerpt.imports, source, family, group.family_size)
        if (cost := count_tokens(describe_skeleton(skeleton))) <= limit:
            return skeleton, set(map(corpus.resolver.public, filter(None, map(model.api, mentions))))
        lines = min(lines * limit // cost, lines * 3 // 4)
    return None
