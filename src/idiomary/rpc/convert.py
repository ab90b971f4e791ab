"""Each of the engine's answers has a message of the same name and fields, so one converter serves them all."""

from dataclasses import asdict
from typing import Any

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.message import Message

from idiomary.rpc.v1 import indexer_pb2, searcher_pb2  # noqa: F401  (importing them registers their messages)


def to_message(answer: Any) -> Message:
    descriptor = descriptor_pool.Default().FindMessageTypeByName(f"idiomary.v1.{type(answer).__name__}")
    return message_factory.GetMessageClass(descriptor)(**asdict(answer))


def to_json(answer: Any) -> str:
    """The answer's message in proto3 JSON, with snake_case names and with empty fields written out."""
    return json_format.MessageToJson(
        to_message(answer), preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
