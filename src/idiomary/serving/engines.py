"""An engine in a long-lived process: loaded before its first caller, and kept on the latest snapshot."""

import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import idiomary
from idiomary.serving import heap, metrics

if TYPE_CHECKING:  # a portal that is only a client does without the engine's imports
    from idiomary.engine.embedded import Engine
    from idiomary.store.snapshot import Snapshot

# Giving memory back stops all calls, for a second with a large index. It then rests this many times as long.
_REST = 50
_SAMPLE = """
def read_{name}(path):
    "Read the {name} from a file."
    with open(path) as file:
        return json.load(file, {name}=1).get("{name}")
"""


def warm_up(device: str) -> None:
    """Load the modules, models and kernels of each kind of query, compiling those that never ran here.

    It makes an index of its own, since the real one may not exist yet. The real one must not be opened yet
    either: the garbage collector ignores what is alive at the start, so the snapshot would never go.
    """
    with TemporaryDirectory(prefix="idiomary-") as folder:
        engine, sample = idiomary.open(Path(folder, "index"), device=device), Path(folder, "sample.py")
        sample.write_text("import json\n" + "".join(_SAMPLE.format(name=name) for name in "abcdefghijkl"))
        engine.index(sample)
        engine.search(["json.load", "open"])
        engine.search("json.load", method="neural")
        engine.like("json.load(open(path))")
        engine.ask("read a file")
        engine.complete("json.lo")
        engine.profile("json.load")


class Follower:
    """A readiness check. It opens the latest snapshot before a query needs it, and frees the one before."""

    def __init__(self) -> None:
        self.engines: list[Engine] = []  # all on one index
        self._latest: list[Snapshot] = []
        self._has_changed, self._resting_until = False, 0.0

    def __call__(self) -> None:
        if (snapshots := [engine.corpus().snapshot for engine in self.engines]) != self._latest:
            self._latest, self._has_changed = snapshots, True
        if self._has_changed and time.monotonic() > self._resting_until:
            start, self._has_changed = time.thread_time(), False
            heap.give_back()
            self._resting_until = time.monotonic() + _REST * (time.thread_time() - start)
        now, repositories = datetime.now(UTC), snapshots[0].manifest.repositories.values()
        oldest = min((datetime.fromisoformat(each.indexed_at) for each in repositories), default=now)
        metrics.INDEX_AGE.set((now - oldest).total_seconds())
