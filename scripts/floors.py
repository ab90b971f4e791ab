"""Print pip constraints that hold each dependency at the lowest version that pyproject.toml allows.

The arguments name the extras to include.
"""

import re
import sys
import tomllib
from pathlib import Path


def pinned(requirement: str) -> str:
    if not (floor := re.match(r"([\w.-]+)(?:\[\w+])?>=([\w.]+)", requirement)):
        sys.exit(f"pyproject.toml gives no lowest version in {requirement!r}")
    return "==".join(floor.groups())


if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *(project["optional-dependencies"][name] for name in sys.argv[1:])]
    print("\n".join(pinned(requirement) for group in groups for requirement in group))
