from idiomary.rpc.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchResponse(_message.Message):
    __slots__ = ("apis", "total_uses", "total_units", "idioms")
    APIS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_USES_FIELD_NUMBER: _ClassVar[int]
    TOTAL_UNITS_FIELD_NUMBER: _ClassVar[int]
    IDIOMS_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedCompositeFieldContainer[_common_pb2.Interpretation]
    total_uses: int
    total_units: int
    idioms: _containers.RepeatedCompositeFieldContainer[_common_pb2.Idiom]
    def __init__(self, apis: _Optional[_Iterable[_Union[_common_pb2.Interpretation, _Mapping]]] = ..., total_uses: _Optional[int] = ..., total_units: _Optional[int] = ..., idioms: _Optional[_Iterable[_Union[_common_pb2.Idiom, _Mapping]]] = ...) -> None: ...

class UsesResponse(_message.Message):
    __slots__ = ("apis", "total", "uses", "next_page_token")
    APIS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    apis: _containers.RepeatedCompositeFieldContainer[_common_pb2.Interpretation]
    total: int
    uses: _containers.RepeatedCompositeFieldContainer[_common_pb2.Place]
    next_page_token: str
    def __init__(self, apis: _Optional[_Iterable[_Union[_common_pb2.Interpretation, _Mapping]]] = ..., total: _Optional[int] = ..., uses: _Optional[_Iterable[_Union[_common_pb2.Place, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
