"""The project's own APIs that a task needs: the code that is near the task votes for those that it uses."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from idiomary import deadlines
from idiomary.engine.context.groups import Group
from idiomary.engine.context.neighbours import Neighbour
from idiomary.sast.graph import UseKind
from idiomary.sast.references import last_word
from idiomary.store.corpus import Corpus

# Votes, beside the share of the near code that uses an API.
_SHARED_VOTE = 2.0  # for the base class, the decorator or the API that the models were chosen for
_SHOWN_VOTE, _ASKED_VOTE = 0.1, 0.25
_LIBRARY_VOTE = 0.6  # no code votes for a library's API, though it may be all that the task needs
_MIN_VOTES = 0.015
_SHARPNESS = 2  # the power of a definition's score by which it votes, so that the nearest have most say
_MEMBER_SHARE = 0.3  # of a vote, for what is reached through an object and so needs no import
_REFERENCE_SHARE = 0.6  # and for what is never called


def needed_apis(
    corpus: Corpus, group: Group, nearest: Group, shown: Collection[str], asked: Sequence[str]
) -> list[str]:
    """Their public names, the likeliest first. What is near a family's base is the framework's own inside."""
    resolver, voters = corpus.resolver, group.scores if group.family else group.scores | nearest.scores
    total = sum(score**_SHARPNESS for score in voters.values())
    votes: dict[str, float] = defaultdict(float)
    for voter, score in voters.items():
        for api, share in _votes_of(corpus, voter).items():
            votes[resolver.public(api)] += share * score**_SHARPNESS / total
    for api in set(shown) & set(votes):
        votes[api] += _SHOWN_VOTE
    for rank, api in enumerate(asked, 1):
        votes[api] += (_ASKED_VOTE if group.family or _is_indexed(corpus, api) else _LIBRARY_VOTE) / rank
    if _is_indexed(corpus, shared := group.family or group.called):
        votes[resolver.public(shared)] += _SHARED_VOTE
    # An underscore only asks callers to keep away. What is private without one is out of their reach.
    is_private = corpus.language.conventions.is_private
    wanted = (api for api in votes if votes[api] >= _MIN_VOTES and not is_private(last_word(api).lstrip("_")))
    return sorted(wanted, key=lambda api: (-round(votes[api], 6), api))


def _is_indexed(corpus: Corpus, name: str) -> bool:
    """Apart from the standard library, which any code uses."""
    library = corpus.language.conventions.library_of(name)
    return library in corpus.modules.packages and not corpus.language.conventions.is_standard(library)


def _votes_of(corpus: Corpus, voter: Neighbour) -> dict[str, float]:
    """The project's APIs that a definition uses, each with the share of a vote that it gets."""
    deadlines.check()
    resolver, modules, votes = corpus.resolver, corpus.modules, defaultdict[str, float](float)
    for mention in {each[1:]: each for each in voter.mentions if each.is_distinctive}.values():
        api = voter.api(mention) if _is_indexed(corpus, mention.reference) else ""
        if (
            _is_indexed(corpus, api)
            and not voter.owns(api)
            and resolver.defines(api)
            and not modules.outline(api)
        ):
            share = _REFERENCE_SHARE if mention.kind == UseKind.REFERENCE else 1
            votes[api] = max(votes[api], share * (_MEMBER_SHARE if "()" in mention.reference else 1))
    return votes
