from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StatusRequest(_message.Message):
    __slots__ = ("repositories", "verify", "page_size", "page_token", "visible", "paths", "no_tests", "language")
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    VERIFY_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    repositories: _containers.RepeatedScalarFieldContainer[str]
    verify: bool
    page_size: int
    page_token: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    def __init__(self, repositories: _Optional[_Iterable[str]] = ..., verify: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ...) -> None: ...

class FileProblem(_message.Message):
    __slots__ = ("path", "reason", "partly_read")
    PATH_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PARTLY_READ_FIELD_NUMBER: _ClassVar[int]
    path: str
    reason: str
    partly_read: bool
    def __init__(self, path: _Optional[str] = ..., reason: _Optional[str] = ..., partly_read: _Optional[bool] = ...) -> None: ...

class RepositoryStatus(_message.Message):
    __slots__ = ("name", "location", "commit", "indexed_at", "files", "functions", "calls", "problems")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    INDEXED_AT_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FUNCTIONS_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    name: str
    location: str
    commit: str
    indexed_at: str
    files: int
    functions: int
    calls: int
    problems: _containers.RepeatedCompositeFieldContainer[FileProblem]
    def __init__(self, name: _Optional[str] = ..., location: _Optional[str] = ..., commit: _Optional[str] = ..., indexed_at: _Optional[str] = ..., files: _Optional[int] = ..., functions: _Optional[int] = ..., calls: _Optional[int] = ..., problems: _Optional[_Iterable[_Union[FileProblem, _Mapping]]] = ...) -> None: ...

class StatusResponse(_message.Message):
    __slots__ = ("repositories", "format", "segments", "size_bytes", "model", "next_page_token")
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    repositories: _containers.RepeatedCompositeFieldContainer[RepositoryStatus]
    format: int
    segments: int
    size_bytes: int
    model: str
    next_page_token: str
    def __init__(self, repositories: _Optional[_Iterable[_Union[RepositoryStatus, _Mapping]]] = ..., format: _Optional[int] = ..., segments: _Optional[int] = ..., size_bytes: _Optional[int] = ..., model: _Optional[str] = ..., next_page_token: _Optional[str] = ...) -> None: ...
