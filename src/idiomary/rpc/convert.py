"""Messages mirror the engine: each has the fields of the request or the answer that it is named after."""

import importlib
import pkgutil
import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from idiomary.engine import answers, requests
from idiomary.engine.interface import listed
from idiomary.rpc import v1

for _stub in pkgutil.iter_modules(v1.__path__):  # importing a stub registers its messages
    importlib.import_module(f"{v1.__name__}.{_stub.name}")


def service_named(name: str) -> ServiceDescriptor:
    service: ServiceDescriptor = descriptor_pool.Default().FindServiceByName(f"idiomary.v1.{name}")
    return service


@cache
def message_type(name: str) -> Any:
    descriptor = descriptor_pool.Default().FindMessageTypeByName(f"idiomary.v1.{name}")
    return message_factory.GetMessageClass(descriptor)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def to_message(answer: Any) -> Message:
    message: Message = message_type(type(answer).__name__)(**to_fields(answer))
    return message


def to_fields(value: Any) -> Any:
    """Like `dataclasses.asdict`, without the copying that takes most of its time."""
    if isinstance(value, list):
        return list(map(to_fields, value))
    if is_dataclass(value):
        return {field.name: to_fields(getattr(value, field.name)) for field in fields(value)}
    return value


def to_answer(message: Message) -> Any:
    return _read(getattr(answers, message.DESCRIPTOR.name), message)


def to_request(message: Message) -> requests.Request[Any]:
    kind: type[requests.Request[Any]] = getattr(requests, message.DESCRIPTOR.name.removesuffix("Request"))
    return kind(**to_arguments(message))


def request_fields(request: requests.Request[Any]) -> dict[str, Any]:
    """The fields of the request's message."""
    return _fields_of(request, f"{type(request).__name__}Request")


def _fields_of(value: Any, message: str) -> dict[str, Any]:
    known = message_type(message).DESCRIPTOR.fields_by_name
    lists = {name for name, field in known.items() if field.is_repeated and not _is_map(field)}
    given = {name: listed(each) if name in lists else each for name, each in vars(value).items()}
    return {name: _field(each) for name, each in given.items()}


def _field(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_field, value))
    return _fields_of(value, type(value).__name__) if is_dataclass(value) else value


def to_arguments(request: Message) -> dict[str, Any]:
    """An optional field that is not set is left out, so that the engine's default applies."""
    arguments = {}
    for field in request.DESCRIPTOR.fields:
        value = getattr(request, field.name)
        if _is_map(field):
            value = dict(value)
        elif field.is_repeated:
            value = list(map(_argument, value))
        if not field.has_presence or request.HasField(field.name):
            arguments[field.name] = _argument(value)
    return arguments


def _argument(value: Any) -> Any:
    if isinstance(value, Message):
        return getattr(requests, value.DESCRIPTOR.name)(**to_arguments(value))
    return value


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def to_json(answer: Any) -> str:
    """The answer's message in proto3 JSON, with snake_case names and with empty fields written out."""
    return json_format.MessageToJson(
        to_message(answer), preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def _read(kind: type, message: Message) -> Any:
    values = {}
    for name, is_list, inner in _shape(kind):
        value = getattr(message, name)
        if is_list:
            value = [_read(inner, each) for each in value] if inner else list(value)
        elif inner:
            value = _read(inner, value) if message.HasField(name) else None
        values[name] = value
    return kind(**values)


@cache
def _shape(kind: type) -> list[tuple[str, bool, Any]]:
    """Each field's name, whether it is a list, and the dataclass that it holds, if any."""
    return [
        (name, get_origin(hint) is list, next(filter(is_dataclass, (hint, *get_args(hint))), None))
        for name, hint in get_type_hints(kind).items()
    ]
