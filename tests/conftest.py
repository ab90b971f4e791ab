import inspect
import itertools
import os
import subprocess
import sys

import pytest

import idiomary

pytest_plugins = ["servers", "web"]

# Ray forks this process, as does starting a server as another user. Once any test has used gRPC, its fork
# handlers abort up to one such child in fifty. No child here goes on with its parent's channels.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"


@pytest.fixture
def write(tmp_path):
    """Write files, given as {path: text} or as a list of paths, into a folder and return it."""

    def write(files, folder="project"):
        root = tmp_path / folder
        root.mkdir(parents=True, exist_ok=True)
        for path, text in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(os.fsencode(text))
        return root

    return write


@pytest.fixture
def indexed(write, tmp_path):
    """Index inline sources and return the engine.

    Give one repository, or several by keyword, each as {path: text} or as the text of its `main.py`.
    Text may be indented like a docstring.
    """
    numbers = itertools.count()

    def indexed(project=None, **repositories):
        folder = f"corpus{next(numbers)}"
        engine = idiomary.open(tmp_path / folder / "index")
        roots = []
        for name, files in (repositories or {"project": project}).items():
            texts = {"main.py": files} if isinstance(files, str) else files
            cleaned = {path: inspect.cleandoc("\n" + text) + "\n" for path, text in texts.items()}
            roots.append(write(cleaned, f"{folder}/{name}"))
        engine.index(roots)
        return engine

    return indexed


@pytest.fixture
def command():
    """Run the command in a process of its own, with its output piped."""

    def command(*arguments, env=None, under=(), **options):
        return subprocess.run(
            [*under, sys.executable, "-m", "idiomary.cli", *map(str, arguments)],
            capture_output=True, encoding="utf-8", env={**os.environ, **(env or {})}, check=False, **options,
        )  # fmt: skip

    return command
