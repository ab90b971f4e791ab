"""A repository that keeps changing, and keeps its size."""

import random
import shutil
import threading
from functools import partial
from pathlib import Path

from benchmarks.load.traffic import Outcome, attempt
from benchmarks.usage.corpus import source_files
from idiomary.errors import NotFound
from idiomary.rpc.client import Client

_FILES = 40
_PAUSE_SECONDS = 3


class Editor:
    def __init__(self, folder: Path, corpus: Path, client: Client, seed: int) -> None:
        self._folder, self._client = folder, client
        self._originals, self._rng = source_files(corpus), random.Random(seed)
        folder.mkdir()
        for number in range(_FILES):
            self._replace(number)
        client.index(folder)

    def keep_editing(self, done: threading.Event) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while not done.wait(_PAUSE_SECONDS):
            self._replace(self._rng.randrange(_FILES))
            api = f"load_marker.edit_{len(outcomes)}"
            (self._folder / "marker.py").write_text(f"import load_marker\n{api}()\n")
            outcomes.append(attempt("update", "gRPC", partial(self._client.index, self._folder)))
            outcomes.append(attempt("finding the edit", "gRPC", partial(self._find, api)))
        return outcomes

    def _replace(self, number: int) -> None:
        shutil.copyfile(self._rng.choice(self._originals), self._folder / f"module_{number}.py")

    def _find(self, api: str) -> None:
        if not self._client.uses(api).total:
            raise NotFound(f"{api} was indexed, but the next query did not find it")
