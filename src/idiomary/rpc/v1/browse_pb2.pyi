from idiomary.rpc.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CompleteResponse(_message.Message):
    __slots__ = ("apis",)
    APIS_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedCompositeFieldContainer[_common_pb2.ApiCount]
    def __init__(self, apis: _Optional[_Iterable[_Union[_common_pb2.ApiCount, _Mapping]]] = ...) -> None: ...

class Companion(_message.Message):
    __slots__ = ("name", "units")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    name: str
    units: int
    def __init__(self, name: _Optional[str] = ..., units: _Optional[int] = ...) -> None: ...

class KeywordCount(_message.Message):
    __slots__ = ("name", "calls")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    calls: int
    def __init__(self, name: _Optional[str] = ..., calls: _Optional[int] = ...) -> None: ...

class ApiKeywords(_message.Message):
    __slots__ = ("api", "calls", "keywords")
    API_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    api: str
    calls: int
    keywords: _containers.RepeatedCompositeFieldContainer[KeywordCount]
    def __init__(self, api: _Optional[str] = ..., calls: _Optional[int] = ..., keywords: _Optional[_Iterable[_Union[KeywordCount, _Mapping]]] = ...) -> None: ...

class RepositoryCount(_message.Message):
    __slots__ = ("name", "calls")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    calls: int
    def __init__(self, name: _Optional[str] = ..., calls: _Optional[int] = ...) -> None: ...

class ProfileResponse(_message.Message):
    __slots__ = ("sampled_units", "companions", "arguments", "repositories", "language", "other_languages")
    SAMPLED_UNITS_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    sampled_units: int
    companions: _containers.RepeatedCompositeFieldContainer[Companion]
    arguments: _containers.RepeatedCompositeFieldContainer[ApiKeywords]
    repositories: _containers.RepeatedCompositeFieldContainer[RepositoryCount]
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, sampled_units: _Optional[int] = ..., companions: _Optional[_Iterable[_Union[Companion, _Mapping]]] = ..., arguments: _Optional[_Iterable[_Union[ApiKeywords, _Mapping]]] = ..., repositories: _Optional[_Iterable[_Union[RepositoryCount, _Mapping]]] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...

class Cell(_message.Message):
    __slots__ = ("number", "first_line")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    FIRST_LINE_FIELD_NUMBER: _ClassVar[int]
    number: int
    first_line: int
    def __init__(self, number: _Optional[int] = ..., first_line: _Optional[int] = ...) -> None: ...

class SourceResponse(_message.Message):
    __slots__ = ("text", "cells", "commit", "url", "language")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    text: str
    cells: _containers.RepeatedCompositeFieldContainer[Cell]
    commit: str
    url: str
    language: str
    def __init__(self, text: _Optional[str] = ..., cells: _Optional[_Iterable[_Union[Cell, _Mapping]]] = ..., commit: _Optional[str] = ..., url: _Optional[str] = ..., language: _Optional[str] = ...) -> None: ...

class ContextEntry(_message.Message):
    __slots__ = ("api", "examples", "signature", "summary", "source")
    API_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    api: str
    examples: _containers.RepeatedCompositeFieldContainer[_common_pb2.Idiom]
    signature: str
    summary: str
    source: _common_pb2.Place
    def __init__(self, api: _Optional[str] = ..., examples: _Optional[_Iterable[_Union[_common_pb2.Idiom, _Mapping]]] = ..., signature: _Optional[str] = ..., summary: _Optional[str] = ..., source: _Optional[_Union[_common_pb2.Place, _Mapping]] = ...) -> None: ...

class Skeleton(_message.Message):
    __slots__ = ("api", "code", "imports", "source", "family", "family_size")
    API_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    FAMILY_SIZE_FIELD_NUMBER: _ClassVar[int]
    api: str
    code: str
    imports: _containers.RepeatedScalarFieldContainer[str]
    source: _common_pb2.Place
    family: str
    family_size: int
    def __init__(self, api: _Optional[str] = ..., code: _Optional[str] = ..., imports: _Optional[_Iterable[str]] = ..., source: _Optional[_Union[_common_pb2.Place, _Mapping]] = ..., family: _Optional[str] = ..., family_size: _Optional[int] = ...) -> None: ...

class ContextResponse(_message.Message):
    __slots__ = ("text", "tokens", "entries", "note", "skeletons", "related", "language", "other_languages")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    SKELETONS_FIELD_NUMBER: _ClassVar[int]
    RELATED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    text: str
    tokens: int
    entries: _containers.RepeatedCompositeFieldContainer[ContextEntry]
    note: str
    skeletons: _containers.RepeatedCompositeFieldContainer[Skeleton]
    related: _containers.RepeatedScalarFieldContainer[str]
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[str] = ..., tokens: _Optional[int] = ..., entries: _Optional[_Iterable[_Union[ContextEntry, _Mapping]]] = ..., note: _Optional[str] = ..., skeletons: _Optional[_Iterable[_Union[Skeleton, _Mapping]]] = ..., related: _Optional[_Iterable[str]] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...
