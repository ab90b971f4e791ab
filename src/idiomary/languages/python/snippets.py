"""What a piece of code leaves to its surroundings."""

from idiomary.languages.python.modules import analyse
from idiomary.sast.graph import Use
from idiomary.sast.unbound import unbound_in


def unbound_names(code: str) -> dict[str, list[Use]]:
    """The names that the code never binds, each with the calls that start from it."""
    return unbound_in(analyse(code, "snippet"))


def with_imports(code: str, meanings: dict[str, str]) -> str:
    return "; ".join(map(_import_statement, meanings, meanings.values())) + "\n" + code


def _import_statement(name: str, target: str) -> str:
    module, _, word = target.rpartition(".")
    return f"from {module} import {word} as {name}" if module else f"import {word} as {name}"
