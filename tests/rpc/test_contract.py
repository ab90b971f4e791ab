import dataclasses
import inspect
import subprocess

import pytest
from google.protobuf import descriptor_pool
from servers import program

from idiomary.engine import answers, requests
from idiomary.engine.embedded import Engine
from idiomary.engine.interface import Index, Queries
from idiomary.rpc import convert
from scripts import generate_stubs

ANSWERS = [
    value
    for value in vars(answers).values()
    if dataclasses.is_dataclass(value) and value not in (answers.Place, answers.InOneLanguage)
]


def test_stubs_are_those_of_the_protos():
    stored = {path.name: path.read_text("utf-8") for path in generate_stubs.STUBS.glob("*_pb2*.py*")}
    assert stored == generate_stubs.generate(), "run scripts/generate_stubs.py"


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer.__name__)
def test_each_answer_has_the_fields_of_its_message(answer):
    name = "Place" if answer is answers.Use else answer.__name__  # a plain place leaves some fields unset
    message = descriptor_pool.Default().FindMessageTypeByName(f"idiomary.v1.{name}")
    assert {field.name for field in dataclasses.fields(answer)} == set(message.fields_by_name)


def test_protos_are_clean_under_buf_lint():
    lint = subprocess.run([program("buf"), "lint"], cwd=generate_stubs.ROOT, capture_output=True, check=False)
    assert (lint.returncode, lint.stdout) == (0, b"")


@pytest.mark.parametrize(
    "method", [*convert.service_named("SearcherService").methods], ids=lambda each: each.name
)
def test_each_request_has_the_parameters_of_its_query(method):
    """An unset field must mean the parameter's default, so only an empty default needs no `optional`."""
    fields = dataclasses.fields(getattr(requests, method.name))
    optional = {each.name: each.default not in (dataclasses.MISSING, "", (), False) for each in fields}
    assert {field.name: field.has_presence for field in method.input_type.fields} == optional


@pytest.mark.parametrize("name", [name for name in dir(Queries) if name != "answer" and name[0] != "_"])
def test_each_query_passes_on_its_parameters_and_shares_its_requests_defaults(name):
    class Echo(Queries):
        def answer(self, request):
            return request

    query, kind = getattr(Echo(), name), getattr(requests, name.title())
    fields = dataclasses.fields(kind)
    everything = {each.name: object() for each in fields}
    required = {each.name: object() for each in fields if each.default is dataclasses.MISSING}
    assert query(**everything) == kind(**everything)
    assert query(**required) == kind(**required)
    with pytest.raises(TypeError, match="repository_names"):
        query(**required, repository_names=["misspelt"])


def test_every_request_has_the_filters():
    assert {each.name for each in dataclasses.fields(requests.Request)} == set(
        requests.Filters.__annotations__
    )


@pytest.mark.parametrize("name", [name for name in dir(Index) if not name.startswith("_")])
def test_the_interface_has_the_engines_defaults(name):
    def defaults(kind):
        return [
            (each.name, each.default) for each in inspect.signature(getattr(kind, name)).parameters.values()
        ]

    assert defaults(Index) == defaults(Engine)


def test_json_writes_out_empty_fields():
    assert convert.to_json(answers.Span(0, 2)).split() == ["{", '"end":', "2,", '"start":', "0", "}"]
