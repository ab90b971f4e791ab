from idiomary.rpc.v1 import common_pb2 as _common_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Finding(_message.Message):
    __slots__ = ("path", "line", "cell", "text", "api", "kind", "step", "message", "support", "total", "example", "example_code", "function")
    PATH_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    API_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_CODE_FIELD_NUMBER: _ClassVar[int]
    FUNCTION_FIELD_NUMBER: _ClassVar[int]
    path: str
    line: int
    cell: int
    text: str
    api: str
    kind: str
    step: str
    message: str
    support: int
    total: int
    example: _common_pb2.Place
    example_code: str
    function: str
    def __init__(self, path: _Optional[str] = ..., line: _Optional[int] = ..., cell: _Optional[int] = ..., text: _Optional[str] = ..., api: _Optional[str] = ..., kind: _Optional[str] = ..., step: _Optional[str] = ..., message: _Optional[str] = ..., support: _Optional[int] = ..., total: _Optional[int] = ..., example: _Optional[_Union[_common_pb2.Place, _Mapping]] = ..., example_code: _Optional[str] = ..., function: _Optional[str] = ...) -> None: ...
