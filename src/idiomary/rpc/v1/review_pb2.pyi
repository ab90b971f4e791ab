from idiomary.rpc.v1 import common_pb2 as _common_pb2
from idiomary.rpc.v1 import status_pb2 as _status_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReviewRequest(_message.Message):
    __slots__ = ("files", "diff", "repositories", "paths", "no_tests", "language", "visible", "all_steps")
    FILES_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    REPOSITORIES_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    NO_TESTS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    VISIBLE_FIELD_NUMBER: _ClassVar[int]
    ALL_STEPS_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[ReviewedFile]
    diff: str
    repositories: _containers.RepeatedScalarFieldContainer[str]
    paths: _containers.RepeatedScalarFieldContainer[str]
    no_tests: bool
    language: str
    visible: _containers.RepeatedScalarFieldContainer[str]
    all_steps: bool
    def __init__(self, files: _Optional[_Iterable[_Union[ReviewedFile, _Mapping]]] = ..., diff: _Optional[str] = ..., repositories: _Optional[_Iterable[str]] = ..., paths: _Optional[_Iterable[str]] = ..., no_tests: _Optional[bool] = ..., language: _Optional[str] = ..., visible: _Optional[_Iterable[str]] = ..., all_steps: _Optional[bool] = ...) -> None: ...

class ReviewedFile(_message.Message):
    __slots__ = ("path", "text", "module", "before", "language", "import_targets")
    class ImportTargetsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PATH_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MODULE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    IMPORT_TARGETS_FIELD_NUMBER: _ClassVar[int]
    path: str
    text: str
    module: str
    before: str
    language: str
    import_targets: _containers.ScalarMap[str, str]
    def __init__(self, path: _Optional[str] = ..., text: _Optional[str] = ..., module: _Optional[str] = ..., before: _Optional[str] = ..., language: _Optional[str] = ..., import_targets: _Optional[_Mapping[str, str]] = ...) -> None: ...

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

class ReviewResponse(_message.Message):
    __slots__ = ("findings", "files", "silenced", "problems")
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    SILENCED_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    files: int
    silenced: int
    problems: _containers.RepeatedCompositeFieldContainer[_status_pb2.FileProblem]
    def __init__(self, findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., files: _Optional[int] = ..., silenced: _Optional[int] = ..., problems: _Optional[_Iterable[_Union[_status_pb2.FileProblem, _Mapping]]] = ...) -> None: ...
