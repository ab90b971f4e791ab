"""Runs a command, measuring its wall time and the peak memory of its whole process tree.

Memory is a sum over the processes, sampled ten times a second. Pages that they share count once for each, so
the resident size errs on the high side. It includes mapped files, which the kernel can take back at any time;
anonymous memory does not.
"""

import os
import subprocess
import sysconfig
import threading
import time
from collections.abc import Container, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

IDIOMARY = Path(sysconfig.get_path("scripts")) / "idiomary"
SAMPLE_SECONDS = 0.1


class Run(NamedTuple):
    seconds: float
    status: int
    resident_bytes: int = 0
    anonymous_bytes: int = 0


def run(
    *command: str | Path,
    accept: Container[int] = (0,),
    watch_memory: bool = False,
    text: str = "",
    env: Mapping[str, str] | None = None,
) -> Run:
    """Runs the command, with `text` as its input. An exit status outside `accept` ends the benchmark."""
    done, pipes = threading.Event(), dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    start = time.perf_counter()
    with (
        subprocess.Popen(command, env={**os.environ, **(env or {})}, **pipes) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peaks = watcher.submit(_peaks, psutil.Process(process.pid), done) if watch_memory else None
        try:
            _, errors = process.communicate(text.encode())
            seconds = time.perf_counter() - start
        finally:
            done.set()
    if process.returncode not in accept:
        words = " ".join(map(str, command[:20]))
        raise SystemExit(f"{words} exited with {process.returncode}:\n{errors.decode(errors='replace')}")
    return Run(seconds, process.returncode, *(peaks.result() if peaks else ()))


def _peaks(root: psutil.Process, done: threading.Event) -> tuple[int, int]:
    resident = anonymous = 0
    while not done.wait(SAMPLE_SECONDS):
        with suppress(psutil.NoSuchProcess):  # It ended after it was listed.
            sizes = [process.memory_info() for process in (root, *root.children(recursive=True))]
            resident = max(resident, sum(size.rss for size in sizes))
            anonymous = max(anonymous, sum(size.rss - size.shared for size in sizes))
    return resident, anonymous
