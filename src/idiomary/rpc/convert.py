"""Each of the engine's answers has a message of the same name and fields, so one converter serves all."""

import importlib
import pkgutil
from dataclasses import asdict
from typing import Any

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.message import Message

from idiomary.rpc import v1

for _stub in pkgutil.iter_modules(v1.__path__):  # importing a stub registers its messages
    importlib.import_module(f"{v1.__name__}.{_stub.name}")


def to_message(answer: Any) -> Message:
    descriptor = descriptor_pool.Default().FindMessageTypeByName(f"idiomary.v1.{type(answer).__name__}")
    return message_factory.GetMessageClass(descriptor)(**asdict(answer))


def to_json(answer: Any) -> str:
    """The answer's message in proto3 JSON, with snake_case names and with empty fields written out."""
    return json_format.MessageToJson(
        to_message(answer), preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
