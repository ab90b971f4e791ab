from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Targets(_message.Message):
    __slots__ = ("model", "segments")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    model: str
    segments: _containers.RepeatedCompositeFieldContainer[TargetSegment]
    def __init__(self, model: _Optional[str] = ..., segments: _Optional[_Iterable[_Union[TargetSegment, _Mapping]]] = ...) -> None: ...

class TargetSegment(_message.Message):
    __slots__ = ("name", "files")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    name: str
    files: bytes
    def __init__(self, name: _Optional[str] = ..., files: _Optional[bytes] = ...) -> None: ...

class WithinRequest(_message.Message):
    __slots__ = ("targets", "queries", "rows", "threshold")
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    targets: Targets
    queries: bytes
    rows: _containers.RepeatedScalarFieldContainer[bytes]
    threshold: int
    def __init__(self, targets: _Optional[_Union[Targets, _Mapping]] = ..., queries: _Optional[bytes] = ..., rows: _Optional[_Iterable[bytes]] = ..., threshold: _Optional[int] = ...) -> None: ...

class WithinResponse(_message.Message):
    __slots__ = ("matches",)
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    matches: bytes
    def __init__(self, matches: _Optional[bytes] = ...) -> None: ...

class NearestRequest(_message.Message):
    __slots__ = ("targets", "queries", "limit", "slack", "rows")
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    SLACK_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    targets: Targets
    queries: bytes
    limit: int
    slack: int
    rows: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, targets: _Optional[_Union[Targets, _Mapping]] = ..., queries: _Optional[bytes] = ..., limit: _Optional[int] = ..., slack: _Optional[int] = ..., rows: _Optional[_Iterable[bytes]] = ...) -> None: ...

class NearestResponse(_message.Message):
    __slots__ = ("scores", "positions", "rows")
    SCORES_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    scores: bytes
    positions: bytes
    rows: bytes
    def __init__(self, scores: _Optional[bytes] = ..., positions: _Optional[bytes] = ..., rows: _Optional[bytes] = ...) -> None: ...

class Scan(_message.Message):
    __slots__ = ("queries", "rows")
    QUERIES_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    queries: bytes
    rows: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, queries: _Optional[bytes] = ..., rows: _Optional[_Iterable[bytes]] = ...) -> None: ...

class NearestEachRequest(_message.Message):
    __slots__ = ("targets", "scans", "limit", "slack")
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    SCANS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    SLACK_FIELD_NUMBER: _ClassVar[int]
    targets: Targets
    scans: _containers.RepeatedCompositeFieldContainer[Scan]
    limit: int
    slack: int
    def __init__(self, targets: _Optional[_Union[Targets, _Mapping]] = ..., scans: _Optional[_Iterable[_Union[Scan, _Mapping]]] = ..., limit: _Optional[int] = ..., slack: _Optional[int] = ...) -> None: ...

class NearestEachResponse(_message.Message):
    __slots__ = ("found",)
    FOUND_FIELD_NUMBER: _ClassVar[int]
    found: _containers.RepeatedCompositeFieldContainer[NearestResponse]
    def __init__(self, found: _Optional[_Iterable[_Union[NearestResponse, _Mapping]]] = ...) -> None: ...
