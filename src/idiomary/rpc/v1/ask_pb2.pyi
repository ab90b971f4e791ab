from idiomary.rpc.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Match(_message.Message):
    __slots__ = ("api", "signature", "summary", "source", "uses", "idiom", "possible_uses")
    API_FIELD_NUMBER: _ClassVar[int]
    SIGNATURE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    IDIOM_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_USES_FIELD_NUMBER: _ClassVar[int]
    api: str
    signature: str
    summary: str
    source: _common_pb2.Place
    uses: int
    idiom: _common_pb2.Idiom
    possible_uses: int
    def __init__(self, api: _Optional[str] = ..., signature: _Optional[str] = ..., summary: _Optional[str] = ..., source: _Optional[_Union[_common_pb2.Place, _Mapping]] = ..., uses: _Optional[int] = ..., idiom: _Optional[_Union[_common_pb2.Idiom, _Mapping]] = ..., possible_uses: _Optional[int] = ...) -> None: ...

class AskResponse(_message.Message):
    __slots__ = ("matches", "note", "language", "other_languages")
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    note: str
    language: str
    other_languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., note: _Optional[str] = ..., language: _Optional[str] = ..., other_languages: _Optional[_Iterable[str]] = ...) -> None: ...
