from idiomary.rpc.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Member(_message.Message):
    __slots__ = ("name", "kind", "signature", "summary", "place")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    signature: str
    summary: str
    place: _common_pb2.Place
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., signature: _Optional[str] = ..., summary: _Optional[str] = ..., place: _Optional[_Union[_common_pb2.Place, _Mapping]] = ...) -> None: ...

class Definition(_message.Message):
    __slots__ = ("api", "kind", "place", "signature", "documentation", "source", "bases", "members", "fields")
    API_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTATION_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    BASES_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    api: str
    kind: str
    place: _common_pb2.Place
    signature: str
    documentation: str
    source: str
    bases: _containers.RepeatedScalarFieldContainer[str]
    members: _containers.RepeatedCompositeFieldContainer[Member]
    fields: _containers.RepeatedCompositeFieldContainer[Member]
    def __init__(self, api: _Optional[str] = ..., kind: _Optional[str] = ..., place: _Optional[_Union[_common_pb2.Place, _Mapping]] = ..., signature: _Optional[str] = ..., documentation: _Optional[str] = ..., source: _Optional[str] = ..., bases: _Optional[_Iterable[str]] = ..., members: _Optional[_Iterable[_Union[Member, _Mapping]]] = ..., fields: _Optional[_Iterable[_Union[Member, _Mapping]]] = ...) -> None: ...

class ShowResponse(_message.Message):
    __slots__ = ("api", "definitions", "related", "note", "language", "other_languages")
    API_FIELD_NUMBER: _ClassVar[int]
    DEFINITIONS_FIELD_NUMBER: _ClassVar[int]
    RELATED_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    api: _common_pb2.Interpretation
    definitions: _containers.RepeatedCompositeFieldContainer[Definition]
    related: _containers.RepeatedScalarFieldContainer[str]
    note: str
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, api: _Optional[_Union[_common_pb2.Interpretation, _Mapping]] = ..., definitions: _Optional[_Iterable[_Union[Definition, _Mapping]]] = ..., related: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...
