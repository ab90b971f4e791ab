"""Times a first sync and an unchanged sync of an organisation on a local Gitea, beside git alone.

Usage: python -m benchmarks.discovery [--repositories N] [--rounds N]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.hosts.gitea import gitea_server

AT_ONCE = 8  # as many as Idiomary fetches


def timed(work, *arguments):
    """Wall seconds, and the processor seconds of the programs that it ran."""
    wall, before = time.perf_counter(), os.times()
    work(*arguments)
    return time.perf_counter() - wall, sum(os.times()[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    options, times = parser.parse_args(), defaultdict(list)
    names = [f"service{number}" for number in range(options.repositories)]
    with gitea_server() as gitea:
        gitea.organisation("acme", {name: {"app.py": f"import json\njson.load({name})\n"} for name in names})

        def index(folder):
            command = [sys.executable, "-m", "idiomary.cli", "index", "--gitea", f"{gitea.url}/acme"]
            command += ["--index", folder / "index"]
            subprocess.run(command, env=os.environ | gitea.environment, check=True, capture_output=True)

        def git(folder, *arguments):
            with ThreadPoolExecutor(AT_ONCE) as pool:
                list(pool.map(lambda n: gitea.git(folder, *arguments, f"{gitea.url}/acme/{n}.git"), names))

        for _ in range(options.rounds):
            with tempfile.TemporaryDirectory() as temporary:
                folder = Path(temporary)
                times["first sync"].append(timed(index, folder))
                times["git clone --depth=1"].append(timed(git, folder, "clone", "--quiet", "--depth=1"))
                times["unchanged sync"].append(timed(index, folder))
                times["git ls-remote"].append(timed(git, folder, "ls-remote"))
    for label, rounds in times.items():
        wall, processor = map(statistics.median, zip(*rounds, strict=True))
        print(f"{label:20} {wall:6.2f} s wall {processor:6.2f} s processor")


if __name__ == "__main__":
    main()
