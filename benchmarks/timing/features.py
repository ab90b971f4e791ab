"""Chooses the requests behind each row of queries in the table.

An engine of its own tries each drawn query, and those that the index does not know are dropped: they come
from files that it leaves out. Several rows divide the default search's queries: by the language that answers,
and, with some more of rare names, by their number of uses. A name is rare if it is used once or twice, and
very common from one use in a hundred functions.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from typing import NamedTuple

import idiomary
from benchmarks.timing.files import SUFFIXES
from benchmarks.timing.interfaces import Request, request
from benchmarks.timing.workload import Apis, Workload
from idiomary.errors import InvalidRequest

RARE_CALLS = 2
COMMON_CALLS_PER_FUNCTION = 0.01
WARM_UPS = 2
BANDS = ("rare", "middling", "common")
# The default search comes first, so that no other feature has looked its names up.
QUERY_FEATURES = (
    "search", "search-get", "search-commonest", *(f"search-{name}" for name in (*SUFFIXES, *BANDS)),
    "search-several", "search-unknown", "search-filtered", "search-exact", "search-neural",
    "uses", "uses-possible", "uses-idiom", "show", "profile", "source",
    "like", "review", "mine", "ask", "context", "complete", "status",
)  # fmt: skip


class Feature(NamedTuple):
    requests: list[Request]
    warm_up: list[Request]
    commands: int = 1  # How many of the requests are also run as commands, which take far longer.


def count_functions(index: Path) -> int:
    return sum(repository.functions for repository in idiomary.open(index).status().repositories)


def plan_queries(index: Path, workload: Workload, names: Sequence[str]) -> dict[str, Feature]:
    plans = _Planner(index, workload).plans()
    return {name: plans[name]() for name in QUERY_FEATURES if name in names}


class _Planner:
    def __init__(self, index: Path, workload: Workload) -> None:
        self._engine, self._workload = idiomary.open(index), workload
        self._common = count_functions(index) * COMMON_CALLS_PER_FUNCTION
        self._some, self._few = ceil(len(workload.spare) / 10), ceil(len(workload.spare) / 25)
        self._uses = cache(partial(self._engine.uses, limit=1))
        self._spare = cycle(workload.spare)  # Each row takes the next, so that few names come twice.

    def plans(self) -> dict[str, Callable[[], Feature]]:
        """Only those that are asked for are worked out."""
        drawn, some, few = self._workload, self._some, self._few
        return {
            "search": lambda: self._default(drawn.single)._replace(commands=ceil(some / 2)),
            "search-get": lambda: self._default(drawn.getters)._replace(commands=2),
            "search-commonest": lambda: self._default(drawn.commonest)._replace(commands=2),
            **{f"search-{name}": partial(self._in_language, name) for name in SUFFIXES},
            **{f"search-{name}": partial(self._in_band, name) for name in BANDS},
            "search-several": lambda: self._default(drawn.multi),
            "search-unknown": lambda: _feature(few, (request("search", _misspelt(q)) for q in drawn.seldom)),
            "search-filtered": lambda: _feature(some, self._filtered()),
            "search-exact": lambda: self._named(some, "search", method="exact"),
            "search-neural": lambda: self._named(few, "search", method="neural"),
            "uses": lambda: self._named(some, "uses"),
            "uses-possible": lambda: self._named(few, "uses", possible=True),
            "uses-idiom": lambda: _feature(few, self._behind_idioms()),
            "show": lambda: _feature(some, self._defined()),
            "profile": lambda: self._named(few, "profile"),
            "source": lambda: _feature(few, self._files()),
            "like": lambda: _feature(few, self._snippets(), len(drawn.languages) + 1),
            "review": lambda: _feature(some, (request("review", each) for each in drawn.files), few),
            "mine": lambda: Feature(
                [request("mine", language=each) for each in drawn.languages], self._default([]).warm_up
            ),
            "ask": lambda: self._in_words("ask", drawn.questions)._replace(commands=ceil(some / 4)),
            "context": lambda: self._in_words("context", drawn.tasks),
            "complete": lambda: _feature(4 * some, (request("complete", each) for each in drawn.prefixes)),
            "status": lambda: Feature([request("status")], self._default([]).warm_up),
        }

    def _known(self, queries: Iterable[Apis]) -> Iterator[Apis]:
        return (query for query in queries if self._uses(query).total)

    def _fresh(self) -> Iterator[Apis]:
        return self._known(islice(self._spare, len(self._workload.spare)))

    def _default(self, queries: Iterable[Apis]) -> Feature:
        search = partial(request, "search")
        return Feature(list(map(search, self._known(queries))), list(map(search, self._workload.warm_up)))

    def _in_language(self, language: str) -> Feature:
        return self._default(each for each in self._workload.single if self._uses(each).language == language)

    def _in_band(self, band: str) -> Feature:
        def is_inside(query: Apis) -> bool:
            uses = self._uses(query).total
            return band == ("rare" if uses <= RARE_CALLS else "middling" if uses < self._common else "common")

        more = self._known(self._workload.seldom) if band == "rare" else ()
        queries = *filter(is_inside, self._workload.single), *islice(filter(is_inside, more), self._few)
        return self._default(dict.fromkeys(queries))

    def _named(self, count: int, call: str, **options: object) -> Feature:
        """The last request is for one of the commonest names."""
        requests, warm_up, _ = _feature(count, (request(call, query, **options) for query in self._fresh()))
        return Feature([*requests, request(call, self._workload.commonest[0], **options)], warm_up)

    def _filtered(self) -> Iterator[Request]:
        """Each filter in turn, with a value that one of the query's uses passes."""
        for turn, query in enumerate(self._fresh()):
            answer = self._uses(query)
            filters = (
                {"repositories": (answer.uses[0].repository,)},
                {"paths": (answer.uses[0].path.partition("/")[0],)},
                {"no_tests": True},
                {"language": answer.language},
                {"kinds": (answer.uses[0].kind,)},
            )
            yield request("search", query, **filters[turn % len(filters)])

    def _defined(self) -> Iterator[Request]:
        return (request("show", name) for (name,) in self._fresh() if self._engine.show(name).definitions)

    def _behind_idioms(self) -> Iterator[Request]:
        for query in self._fresh():
            yield from (request("uses", query, idiom=one.id) for one in self._engine.search(query).idioms[:1])

    def _files(self) -> Iterator[Request]:
        for use in (self._uses(query).uses[0] for query in self._fresh()):
            yield request("source", repository=use.repository, path=use.path)

    def _snippets(self) -> Iterator[Request]:
        for snippet in self._workload.snippets:
            with suppress(InvalidRequest):  # It calls nothing that the index knows.
                self._engine.like(snippet, k=1)
                yield request("like", snippet)

    def _in_words(self, call: str, texts: list[str]) -> Feature:
        """They name each of several languages in turn, and then none."""
        languages = self._workload.languages
        turns = ["", *languages] if len(languages) > 1 else [""]
        requests = (request(call, text, language=each) for text, each in zip(texts, cycle(turns)))
        return _feature(self._some, requests, max(self._few, 2 * len(turns)))


def _feature(count: int, requests: Iterable[Request], warm_ups: int = WARM_UPS) -> Feature:
    taken = list(islice(requests, count + warm_ups))
    return Feature(taken[:count], taken[count:])


def _misspelt(query: Apis) -> Apis:
    return tuple(f"{name[:-1]}q{name[-1]}" for name in query)
