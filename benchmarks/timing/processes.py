"""Runs a command, measuring its wall time and the peak memory of its whole process tree.

Memory is the sum of resident sizes, sampled from Linux's /proc. Pages that processes share count once for
each, so the figure errs on the high side.
"""

import os
import subprocess
import sysconfig
import threading
import time
from collections import defaultdict
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

IDIOMARY = Path(sysconfig.get_path("scripts")) / "idiomary"
SAMPLE_SECONDS = 0.1


class Run(NamedTuple):
    seconds: float
    peak_bytes: int


def run(*command: str | Path, accept: Container[int] = (0,), watch_memory: bool = False) -> Run:
    """Runs the command to its end; an exit status outside `accept` ends the benchmark."""
    done = threading.Event()
    start = time.perf_counter()
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peak = watcher.submit(_peak_bytes, process.pid, done) if watch_memory else None
        try:
            _, errors = process.communicate()
            seconds = time.perf_counter() - start
        finally:
            done.set()
    if process.returncode not in accept:
        words = " ".join(map(str, command))
        raise SystemExit(f"{words} exited with {process.returncode}:\n{errors.decode(errors='replace')}")
    return Run(seconds, peak.result() if peak else 0)


def _peak_bytes(root: int, done: threading.Event) -> int:
    peak = 0
    while not done.wait(SAMPLE_SECONDS):
        peak = max(peak, _tree_bytes(root))
    return peak


def _tree_bytes(root: int) -> int:
    pages: dict[int, int] = defaultdict(int)
    children: dict[int, list[int]] = defaultdict(list)
    for pid in (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()):
        with suppress(OSError):  # The process may have ended since it was listed.
            # The command's name, in parentheses, may hold spaces. See proc_pid_stat(5) for the rest.
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            children[int(fields[1])].append(pid)
            pages[pid] = int(fields[21])

    def total(pid: int) -> int:
        return pages[pid] + sum(map(total, children[pid]))

    return total(root) * os.sysconf("SC_PAGE_SIZE")
