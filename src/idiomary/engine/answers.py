"""What the engine returns. Each class has the fields of the message of the same name in `protos/`."""

from dataclasses import dataclass, field

from idiomary.engine.places import FileProblem as FileProblem
from idiomary.engine.places import Place as Place
from idiomary.engine.places import Use as Use
from idiomary.engine.review.findings import Finding as Finding
from idiomary.engine.review.findings import ReviewResponse as ReviewResponse


@dataclass(frozen=True, kw_only=True)
class InOneLanguage:
    """An answer that is taken from the files of one language."""

    language: str = ""
    other_languages: list[str] = field(default_factory=list)  # that the query also fits, if it named none


@dataclass(frozen=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True)
class Idiom:
    id: str
    code: str
    shared: list[Span]  # the characters of `code` that all its supporting uses have in common
    imports: list[str]
    support: int  # distinct units that contain the pattern; copies count once
    repository_count: int
    sources: list[Place]  # the first is where `code` was cut from
    near_matches: int = 0  # always 0; the wire keeps its fields


@dataclass(frozen=True)
class ApiCount:
    name: str
    uses: int


@dataclass(frozen=True)
class Interpretation:
    """How one name in a query was read."""

    query: str
    api: str = ""  # empty if nothing of that name is used
    uses: int = 0  # that pass the filters
    alternatives: list[ApiCount] = field(default_factory=list)  # what else it could have meant
    suggestions: list[ApiCount] = field(default_factory=list)  # near names, if it is unknown
    hidden_uses: int = 0  # further uses, which the filters leave out


@dataclass(frozen=True)
class Stage:
    """The patterns of one size that a search grew."""

    size: int
    reusability: float  # their mean frequency
    diversity: int  # how many distinct ones there were


@dataclass(frozen=True)
class SearchResponse(InOneLanguage):
    apis: list[Interpretation]
    total_uses: int  # in units that use every API
    total_units: int  # those units; copies count once
    idioms: list[Idiom]
    method: str  # the one that was used
    notice: str  # why it is not the one asked for, if it is not
    stages: list[Stage]  # only if an explanation was asked for
    degraded: bool = False  # the method asked for was out of reach, for now


@dataclass(frozen=True)
class SimilarPlace:
    place: Place
    energy: int  # how much of the snippet it lacks; 0 if it contains the snippet
    code: str
    lacks: list[str] = field(default_factory=list)  # what it lacks, such as `load(strict=)`


@dataclass(frozen=True)
class LikeResponse(InOneLanguage):
    places: list[SimilarPlace]
    additions: list[Idiom]  # what like places share that the snippet lacks
    findings: list[Finding] = field(default_factory=list)  # as `review` would report them
    notice: str = ""  # which line could not be read


@dataclass(frozen=True)
class MinedIdiom:
    api: str
    total_units: int  # that call the API
    idiom: Idiom


@dataclass(frozen=True)
class MineResponse(InOneLanguage):
    idioms: list[MinedIdiom]


@dataclass(frozen=True)
class UsesResponse(InOneLanguage):
    apis: list[Interpretation]
    total: int  # the certain ones
    uses: list[Use]
    next_page_token: str
    possible_total: int = 0
    total_units: int = 0  # that use every API; copies count once
    offset: int = 0  # how many uses the earlier pages hold
    idiom: Idiom | None = None  # the one that was asked for, counted under this query's filters


@dataclass(frozen=True)
class Member:
    name: str
    kind: str
    signature: str  # for a variable, the start of its first assignment
    summary: str
    place: Place


@dataclass(frozen=True)
class Definition:
    api: str
    kind: str  # "module", "class", "function", "method", "property" or "variable"
    place: Place
    signature: str
    documentation: str
    source: str  # empty for a module
    bases: list[str]
    members: list[Member]  # the functions and classes that it defines itself
    fields: list[Member]


@dataclass(frozen=True)
class ShowResponse(InOneLanguage):
    api: Interpretation
    definitions: list[Definition]  # all of one name; there are several if repositories or branches differ
    related: list[str]  # other defined names that the query may mean, or that this one overrides
    note: str  # why there is no definition


@dataclass(frozen=True)
class RepositoryStatus:
    name: str
    location: str
    commit: str
    indexed_at: str  # RFC 3339
    files: int
    functions: int
    calls: int
    problems: list[FileProblem]


@dataclass(frozen=True)
class StatusResponse:
    repositories: list[RepositoryStatus]
    format: int
    segments: int
    size_bytes: int
    model: str  # whose embeddings it holds; empty if none
    next_page_token: str = ""


@dataclass(frozen=True)
class RepositoryChange:
    status: RepositoryStatus
    parsed: int  # new or changed files
    removed: int
    source: int  # the position of its source in the request
    pinned: bool = False  # it was left at its commit, because its source asked for `reuse`


@dataclass(frozen=True)
class IndexResponse:
    repositories: list[RepositoryChange]
    removed: list[str] = field(default_factory=list)  # gone from their organisations, or now left out


@dataclass(frozen=True)
class Match:
    api: str  # a name that `search` accepts
    signature: str = ""
    summary: str = ""
    source: Place | None = None  # where it is defined, if that is indexed
    uses: int = 0
    idiom: Idiom | None = None
    possible_uses: int = 0  # of a member's name, on receivers of unknown class


@dataclass(frozen=True)
class AskResponse(InOneLanguage):
    matches: list[Match] = field(default_factory=list)
    note: str = ""  # why there is no match, or which part of the question was left unread


@dataclass(frozen=True)
class CompleteResponse:
    apis: list[ApiCount]


@dataclass(frozen=True)
class ContextEntry:
    api: str
    examples: list[Idiom]
    signature: str = ""
    summary: str = ""
    source: Place | None = None  # where it is defined, if that is indexed


@dataclass(frozen=True)
class Skeleton:
    """An existing class or function, cut so that it can be adapted."""

    api: str
    code: str
    imports: list[str]
    source: Place
    family: str  # the base class or the decorator that it was chosen for, if any
    family_size: int  # how many classes and functions have that


@dataclass(frozen=True)
class ContextResponse(InOneLanguage):
    text: str
    tokens: int
    entries: list[ContextEntry]
    note: str  # why the text is empty, or which part of the task was left unread
    skeletons: list[Skeleton] = field(default_factory=list)  # none if a library's API answers the task
    related: list[str] = field(default_factory=list)  # further APIs of the project that similar code uses


@dataclass(frozen=True)
class Companion:
    name: str  # one that `search` accepts
    units: int  # of those sampled


@dataclass(frozen=True)
class KeywordCount:
    name: str
    calls: int


@dataclass(frozen=True)
class ApiKeywords:
    api: str
    calls: int
    keywords: list[KeywordCount]


@dataclass(frozen=True)
class RepositoryCount:
    name: str
    calls: int


@dataclass(frozen=True)
class ProfileResponse(InOneLanguage):
    sampled_units: int
    companions: list[Companion]
    arguments: list[ApiKeywords]
    repositories: list[RepositoryCount]


@dataclass(frozen=True)
class Cell:
    number: int
    first_line: int


@dataclass(frozen=True)
class SourceResponse:
    text: str
    cells: list[Cell]  # empty unless it is a notebook
    commit: str  # empty if there is none, or the file was edited
    url: str  # of its first line
    language: str = ""
