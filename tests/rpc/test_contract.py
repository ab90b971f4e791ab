import dataclasses

import pytest
from google.protobuf import descriptor_pool

from idiomary.engine import answers
from idiomary.rpc import convert
from scripts import generate_stubs

ANSWERS = [value for value in vars(answers).values() if dataclasses.is_dataclass(value)]


def test_stubs_are_those_of_the_protos():
    stored = {path.name: path.read_text("utf-8") for path in generate_stubs.STUBS.glob("*_pb2*.py*")}
    assert stored == generate_stubs.generate(), "run scripts/generate_stubs.py"


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer.__name__)
def test_each_answer_has_the_fields_of_its_message(answer):
    message = descriptor_pool.Default().FindMessageTypeByName(f"idiomary.v1.{answer.__name__}")
    assert {field.name for field in dataclasses.fields(answer)} == set(message.fields_by_name)


def test_json_writes_out_empty_fields():
    assert convert.to_json(answers.Span(0, 2)).split() == ["{", '"end":', "2,", '"start":', "0", "}"]
