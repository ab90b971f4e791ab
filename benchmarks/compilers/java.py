"""Calls as javac sees them. Needs a JDK's `java` on the PATH; dependencies are a class path."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.compilers.comparison import Call


def calls(root: Path, paths: list[str], dependencies: str) -> Iterator[Call]:
    sources = [path for path in paths if not path.endswith("module-info.java")]
    command = ["java", str(Path(__file__).with_name("Calls.java")), str(root), dependencies]
    for row in subprocess.check_output(command, input="\n".join(sources), text=True).splitlines():
        path, line, word, name, is_counted = row.split("\t")
        yield Call(path, int(line), word, (name,) if name else (), is_counted == "true")
