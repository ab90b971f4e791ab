"""What is given to parameters that have no annotation: by the module's own calls, or by pytest's fixtures.

Such a parameter's reference is a name whose last word is in angle brackets, called as if it were a function.
The outline says what that returns, so the order in which functions are walked does not matter.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from idiomary.sast.references import either

_FIXTURE = "<fixture:"
_PYTEST_FIXTURES = {
    "caplog": "pytest.LogCaptureFixture()",
    "capfd": "pytest.CaptureFixture()",
    "capsys": "pytest.CaptureFixture()",
    "monkeypatch": "pytest.MonkeyPatch()",
    "pytestconfig": "pytest.Config()",
    "request": "pytest.FixtureRequest()",
    "tmp_path": "pathlib.Path()",
    "tmp_path_factory": "pytest.TempPathFactory()",
}


class Arguments(NamedTuple):
    """The references that one call passes. Those after a `*` are missing."""

    positional: Sequence[str]
    keywords: Mapping[str, str]


def argument_name(function: str, parameter: str) -> str:
    return f"{function}.<{parameter}>"


def fixture_name(owner: str, fixture: str) -> str:
    """`owner` is the class or module that defines the fixture, or that asks for it."""
    return f"{owner}.{_FIXTURE}{fixture}>"


def suppliers(name: str) -> tuple[Iterable[str], str]:
    """A fixture is looked for in the class, in the module, and then in each `conftest` above them."""
    owner, _, word = name.rpartition(".")
    if not word.startswith(_FIXTURE):
        return [name], ""
    steps = owner.split(".")
    owners = ([*steps[:end], *last] for end in range(len(steps), -1, -1) for last in ([], ["conftest"]))
    return (".".join([*each, word]) for each in owners), _PYTEST_FIXTURES.get(word[len(_FIXTURE) : -1], "")


def passed(function: str, parameters: Sequence[str], calls: Sequence[Arguments]) -> Iterator[tuple[str, str]]:
    """The name and the reference of each parameter of which every call says what it is given."""
    for position, parameter in enumerate(parameters):
        given = [
            call.positional[position] if position < len(call.positional) else call.keywords[parameter]
            for call in calls
            if position < len(call.positional) or parameter in call.keywords
        ]
        if given and all(given):
            yield argument_name(function, parameter), either(*given)
