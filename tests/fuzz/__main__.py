"""Feed the product mangled input, and hold what it does against what it promises.

Usage, from the project's root: python -m tests.fuzz [TARGET...] [--seconds S] [--seed N] [--case N]

Without `--seconds`, each target runs a fixed number of cases. A case depends only on the target, the seed
and its number, so `--case` repeats one. A crash or a hang ends the run, and leaves the case's name in a file.
"""

import argparse
import faulthandler
import itertools
import math
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from tests.fuzz import braces, damage, projects, queries, resolution, sources

# Each target is set up in a folder, and returns the function that runs one case. Then its cases by default.
TARGETS = {
    "python": (sources.python, 400),
    **{name: (braces.target(name), 150) for name in braces.FRAMES},
    "notebook": (sources.notebook, 400),
    "archive": (sources.archive, 300),
    "gitignore": (sources.gitignore, 40),
    "repository": (sources.repository, 3),
    "configuration": (projects.configuration, 100),
    "project": (projects.project, 4),
    "resolution": (resolution.resolution, 10),
    "query": (queries.query, 200),
    "snippet": (queries.snippet, 40),
    "damage": (damage.damage, 40),
}
HANG_SECONDS = 120  # of the processor's time, which a first case may spend on compiling kernels


def run(target, options, scratch, current):
    """Print the first case of each kind of fault, and return how many kinds there were."""
    set_up, cases = TARGETS[target]
    (scratch / target).mkdir()
    run_case = set_up(scratch / target)
    numbers = itertools.count() if options.seconds else range(cases)
    kinds, times = set(), {}
    end = time.process_time() + (options.seconds or math.inf)
    for number in numbers if options.case is None else [options.case]:
        name = f"{target} --seed {options.seed} --case {number}"
        os.pwrite(current.fileno(), f"{name:<79}\n".encode(), 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        start = time.process_time()
        try:
            run_case(random.Random(name))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (type(error), frame.filename, frame.lineno)) not in kinds:
                kinds.add(kind)
                print(f"{name} failed:\n{''.join(traceback.format_exception(error, limit=-4))}", flush=True)
        times[number] = time.process_time() - start
        if time.process_time() > end:
            break
    slowest = max(times, key=times.get)
    print(
        f"{target}: {len(times):,} cases in {sum(times.values()):.1f} s, {len(kinds)} kinds of fault; "
        f"the slowest, case {slowest}, took {times[slowest]:.2f} s",
        flush=True,
    )
    return len(kinds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, help="of the processor's time, for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int)
    options = parser.parse_args()
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", DeprecationWarning)  # as by default: users never see these
    faulthandler.enable()
    faulthandler.register(signal.SIGVTALRM, chain=True)  # shows where it hangs, even in compiled code
    scratch = Path(tempfile.mkdtemp(prefix="idiomary-fuzz-"))
    print(f"The current case is named in {scratch / 'case'}", flush=True)
    with (scratch / "case").open("wb") as current:
        faults = sum(run(target, options, scratch, current) for target in options.targets or TARGETS)
    shutil.rmtree(scratch)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
