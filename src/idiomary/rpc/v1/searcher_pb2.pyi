from idiomary.rpc.v1 import ask_pb2 as _ask_pb2
from idiomary.rpc.v1 import browse_pb2 as _browse_pb2
from idiomary.rpc.v1 import common_pb2 as _common_pb2
from idiomary.rpc.v1 import review_pb2 as _review_pb2
from idiomary.rpc.v1 import show_pb2 as _show_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchRequest(_message.Message):
    __slots__ = ("apis", "k", "method", "explain", "repositories", "paths", "no_tests", "language", "visible", "kinds")
    APIS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedScalarFieldContainer[str]
    k: int
    method: str
    explain: bool
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, apis: _Optional[_Iterable[str]] = ..., k: _Optional[int] = ..., method: _Optional[str] = ..., explain: _Optional[bool] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class UsesRequest(_message.Message):
    __slots__ = ("apis", "limit", "idiom", "page_token", "repositories", "paths", "no_tests", "language", "visible", "kinds", "possible", "idiom_filters")
    APIS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    IDIOM_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_FIELD_NUMBER: _ClassVar[int]
    IDIOM_FILTERS_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedScalarFieldContainer[str]
    limit: int
    idiom: str
    page_token: str
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    possible: bool
    idiom_filters: SearchFilters
    def __init__(self, apis: _Optional[_Iterable[str]] = ..., limit: _Optional[int] = ..., idiom: _Optional[str] = ..., page_token: _Optional[str] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., possible: _Optional[bool] = ..., idiom_filters: _Optional[_Union[SearchFilters, _Mapping]] = ...) -> None: ...

class SearchFilters(_message.Message):
    __slots__ = ("repositories", "paths", "no_tests", "kinds")
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class ShowRequest(_message.Message):
    __slots__ = ("api", "repositories", "paths", "no_tests", "language", "visible")
    API_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    api: str
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, api: _Optional[str] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class LikeRequest(_message.Message):
    __slots__ = ("code", "k", "repositories", "paths", "no_tests", "language", "visible")
    CODE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    code: str
    k: int
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., k: _Optional[int] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class MineRequest(_message.Message):
    __slots__ = ("k", "repositories", "paths", "no_tests", "language", "visible")
    K_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    k: int
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, k: _Optional[int] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class AskRequest(_message.Message):
    __slots__ = ("question", "k", "libraries", "repositories", "paths", "no_tests", "language", "visible")
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LIBRARIES_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    question: str
    k: int
    libraries: _containers.RepeatedScalarFieldContainer[str]
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, question: _Optional[str] = ..., k: _Optional[int] = ..., libraries: _Optional[_Iterable[str]] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class ContextRequest(_message.Message):
    __slots__ = ("task", "budget", "repositories", "paths", "no_tests", "language", "visible")
    TASK_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    task: str
    budget: int
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, task: _Optional[str] = ..., budget: _Optional[int] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class CompleteRequest(_message.Message):
    __slots__ = ("prefix", "k", "repositories", "paths", "no_tests", "language", "visible")
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    prefix: str
    k: int
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, prefix: _Optional[str] = ..., k: _Optional[int] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class ProfileRequest(_message.Message):
    __slots__ = ("apis", "k", "repositories", "paths", "no_tests", "language", "visible", "kinds")
    APIS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedScalarFieldContainer[str]
    k: int
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, apis: _Optional[_Iterable[str]] = ..., k: _Optional[int] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class SourceRequest(_message.Message):
    __slots__ = ("repository", "path", "repositories", "paths", "no_tests", "language", "visible")
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    repository: str
    path: str
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, repository: _Optional[str] = ..., path: _Optional[str] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("apis", "total_uses", "total_units", "idioms", "method", "notice", "stages", "degraded", "language", "other_languages")
    APIS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_USES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_UNITS_FIELD_NUMBER: _ClassVar[int]
    IDIOMS_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedCompositeFieldContainer[_common_pb2.Interpretation]
    total_uses: int
    total_units: int
    idioms: _containers.RepeatedCompositeFieldContainer[_common_pb2.Idiom]
    method: str
    notice: str
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    degraded: bool
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, apis: _Optional[_Iterable[_Union[_common_pb2.Interpretation, _Mapping]]] = ..., total_uses: _Optional[int] = ..., total_units: _Optional[int] = ..., idioms: _Optional[_Iterable[_Union[_common_pb2.Idiom, _Mapping]]] = ..., method: _Optional[str] = ..., notice: _Optional[str] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ..., degraded: _Optional[bool] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("size", "reusability", "diversity")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    REUSABILITY_FIELD_NUMBER: _ClassVar[int]
    DIVERSITY_FIELD_NUMBER: _ClassVar[int]
    size: int
    reusability: float
    diversity: int
    def __init__(self, size: _Optional[int] = ..., reusability: _Optional[float] = ..., diversity: _Optional[int] = ...) -> None: ...

class SimilarPlace(_message.Message):
    __slots__ = ("place", "energy", "code", "lacks")
    PLACE_FIELD_NUMBER: _ClassVar[int]
    ENERGY_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    LACKS_FIELD_NUMBER: _ClassVar[int]
    place: _common_pb2.Place
    energy: int
    code: str
    lacks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, place: _Optional[_Union[_common_pb2.Place, _Mapping]] = ..., energy: _Optional[int] = ..., code: _Optional[str] = ..., lacks: _Optional[_Iterable[str]] = ...) -> None: ...

class LikeResponse(_message.Message):
    __slots__ = ("places", "additions", "findings", "notice", "language", "other_languages")
    PLACES_FIELD_NUMBER: _ClassVar[int]
    ADDITIONS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    places: _containers.RepeatedCompositeFieldContainer[SimilarPlace]
    additions: _containers.RepeatedCompositeFieldContainer[_common_pb2.Idiom]
    findings: _containers.RepeatedCompositeFieldContainer[_review_pb2.Finding]
    notice: str
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, places: _Optional[_Iterable[_Union[SimilarPlace, _Mapping]]] = ..., additions: _Optional[_Iterable[_Union[_common_pb2.Idiom, _Mapping]]] = ..., findings: _Optional[_Iterable[_Union[_review_pb2.Finding, _Mapping]]] = ..., notice: _Optional[str] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...

class MinedIdiom(_message.Message):
    __slots__ = ("api", "total_units", "idiom")
    API_FIELD_NUMBER: _ClassVar[int]
    TOTAL_UNITS_FIELD_NUMBER: _ClassVar[int]
    IDIOM_FIELD_NUMBER: _ClassVar[int]
    api: str
    total_units: int
    idiom: _common_pb2.Idiom
    def __init__(self, api: _Optional[str] = ..., total_units: _Optional[int] = ..., idiom: _Optional[_Union[_common_pb2.Idiom, _Mapping]] = ...) -> None: ...

class MineResponse(_message.Message):
    __slots__ = ("idioms", "language", "other_languages")
    IDIOMS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    idioms: _containers.RepeatedCompositeFieldContainer[MinedIdiom]
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, idioms: _Optional[_Iterable[_Union[MinedIdiom, _Mapping]]] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...

class UsesResponse(_message.Message):
    __slots__ = ("apis", "total", "uses", "next_page_token", "possible_total", "total_units", "offset", "idiom", "language", "other_languages")
    APIS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_TOTAL_FIELD_NUMBER: _ClassVar[int]
    TOTAL_UNITS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    IDIOM_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedCompositeFieldContainer[_common_pb2.Interpretation]
    total: int
    uses: _containers.RepeatedCompositeFieldContainer[_common_pb2.Place]
    next_page_token: str
    possible_total: int
    total_units: int
    offset: int
    idiom: _common_pb2.Idiom
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, apis: _Optional[_Iterable[_Union[_common_pb2.Interpretation, _Mapping]]] = ..., total: _Optional[int] = ..., uses: _Optional[_Iterable[_Union[_common_pb2.Place, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., possible_total: _Optional[int] = ..., total_units: _Optional[int] = ..., offset: _Optional[int] = ..., idiom: _Optional[_Union[_common_pb2.Idiom, _Mapping]] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...
