from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Place(_message.Message):
    __slots__ = ("repository", "path", "line", "cell", "url", "kind", "text", "function", "language", "name_line", "name_column", "possible")
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    NAME_LINE_FIELD_NUMBER: _ClassVar[int]
    NAME_COLUMN_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_FIELD_NUMBER: _ClassVar[int]
    repository: str
    path: str
    line: int
    cell: int
    url: str
    kind: str
    text: str
    function: str
    language: str
    name_line: int
    name_column: int
    possible: bool
    def __init__(self, repository: _Optional[str] = ..., path: _Optional[str] = ..., line: _Optional[int] = ..., cell: _Optional[int] = ..., url: _Optional[str] = ..., kind: _Optional[str] = ..., text: _Optional[str] = ..., function: _Optional[str] = ..., language: _Optional[str] = ..., name_line: _Optional[int] = ..., name_column: _Optional[int] = ..., possible: _Optional[bool] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("start", "end")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...

class Idiom(_message.Message):
    __slots__ = ("id", "code", "shared", "imports", "support", "repository_count", "sources", "near_matches")
    ID_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    REPOSITORY_COUNT_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    NEAR_MATCHES_FIELD_NUMBER: _ClassVar[int]
    id: str
    code: str
    shared: _containers.RepeatedCompositeFieldContainer[Span]
    imports: _containers.RepeatedScalarFieldContainer[str]
    support: int
    repository_count: int
    sources: _containers.RepeatedCompositeFieldContainer[Place]
    near_matches: int
    def __init__(self, id: _Optional[str] = ..., code: _Optional[str] = ..., shared: _Optional[_Iterable[_Union[Span, _Mapping]]] = ..., imports: _Optional[_Iterable[str]] = ..., support: _Optional[int] = ..., repository_count: _Optional[int] = ..., sources: _Optional[_Iterable[_Union[Place, _Mapping]]] = ..., near_matches: _Optional[int] = ...) -> None: ...

class ApiCount(_message.Message):
    __slots__ = ("name", "uses")
    NAME_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    name: str
    uses: int
    def __init__(self, name: _Optional[str] = ..., uses: _Optional[int] = ...) -> None: ...

class Interpretation(_message.Message):
    __slots__ = ("query", "api", "uses", "alternatives", "suggestions", "hidden_uses")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    API_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_USES_FIELD_NUMBER: _ClassVar[int]
    query: str
    api: str
    uses: int
    alternatives: _containers.RepeatedCompositeFieldContainer[ApiCount]
    suggestions: _containers.RepeatedCompositeFieldContainer[ApiCount]
    hidden_uses: int
    def __init__(self, query: _Optional[str] = ..., api: _Optional[str] = ..., uses: _Optional[int] = ..., alternatives: _Optional[_Iterable[_Union[ApiCount, _Mapping]]] = ..., suggestions: _Optional[_Iterable[_Union[ApiCount, _Mapping]]] = ..., hidden_uses: _Optional[int] = ...) -> None: ...
