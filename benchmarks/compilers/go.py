"""Calls as go/types sees them. Needs `go` on the PATH; dependencies are a GOPATH."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.compilers.comparison import Call


def calls(root: Path, paths: list[str], dependencies: str) -> Iterator[Call]:
    settings = os.environ | {"GO111MODULE": "off", "CGO_ENABLED": "0"}
    command = ["go", "run", str(Path(__file__).with_name("calls.go")), str(root), dependencies]
    output = subprocess.check_output(command, input="\n".join(paths), env=settings, text=True)
    for row in output.splitlines():
        path, line, word, name, is_counted = row.split("\t")
        yield Call(path, int(line), word, (name,) if name else (), is_counted == "true")
