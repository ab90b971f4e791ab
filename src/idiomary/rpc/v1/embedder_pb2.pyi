from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class EmbedRequest(_message.Message):
    __slots__ = ("model", "starts", "depths", "edges", "labels", "vocabulary")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    DEPTHS_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    VOCABULARY_FIELD_NUMBER: _ClassVar[int]
    model: str
    starts: bytes
    depths: bytes
    edges: bytes
    labels: bytes
    vocabulary: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, model: _Optional[str] = ..., starts: _Optional[bytes] = ..., depths: _Optional[bytes] = ..., edges: _Optional[bytes] = ..., labels: _Optional[bytes] = ..., vocabulary: _Optional[_Iterable[str]] = ...) -> None: ...

class EmbedResponse(_message.Message):
    __slots__ = ("vectors",)
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    vectors: bytes
    def __init__(self, vectors: _Optional[bytes] = ...) -> None: ...
