"""The familiar tools that queries are timed against. Each merely lists the lines of one call."""

import re
import time
from pathlib import Path

from benchmarks.timing.files import LANGUAGE_OF
from benchmarks.timing.processes import run

# A slower run counts as this long, which can only favour the peer.
CSEARCH_SECONDS, TIMED_OUT = 2, 124


def list_lines(corpus: Path, api: str) -> float:
    """The seconds that `rg -n` needs."""
    globs = [f"--glob=*{suffix}" for suffix in LANGUAGE_OF]
    text = api.rpartition(".")[2] + "("
    return run("rg", "--no-config", "-n", "-F", *globs, "-e", text, corpus, accept=(0, 1)).seconds


def index_trigrams(corpus: Path, index: Path) -> None:
    """Builds the index of `csearch`, unless it is there."""
    if not index.exists():
        start = time.perf_counter()
        index.parent.mkdir(parents=True, exist_ok=True)
        draft = index.with_suffix(".draft")  # So that half an index is never reused.
        run("cindex", "-reset", corpus, env={"CSEARCHINDEX": str(draft)})
        draft.rename(index)
        print(f"cindex took {time.perf_counter() - start:.1f} s", flush=True)


def list_indexed_lines(index: Path, written: str) -> float:
    """The seconds that `csearch -n` needs. It is given the call as written, which narrows its search most."""
    files = f"({'|'.join(map(re.escape, LANGUAGE_OF))})$"
    command = "timeout", str(CSEARCH_SECONDS), "csearch", "-n", "-f", files, re.escape(f"{written}(")
    return run(*command, env={"CSEARCHINDEX": str(index)}, accept=(0, 1, TIMED_OUT)).seconds


def match_calls(corpus: Path, function: str) -> float:
    """The seconds that ast-grep needs to list a Python function's calls."""
    return run(
        "ast-grep", "run", "--lang=python", f"--pattern={function}($$$)", corpus, accept=(0, 1)
    ).seconds
