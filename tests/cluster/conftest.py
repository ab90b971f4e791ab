import shutil
import sysconfig
from pathlib import Path

import pytest
from habits import usual_code

import idiomary
from idiomary.engine.embedded import Engine
from idiomary.engine.executors.local import ThreadExecutor
from idiomary.engine.indexing import updating
from idiomary.store import writer


@pytest.fixture(scope="session")
def scattered(tmp_path_factory):
    """An index of real code in many segments, which no test changes."""
    root, library = tmp_path_factory.mktemp("scattered"), Path(sysconfig.get_path("stdlib"))
    for name in ("email", "json", "logging"):
        shutil.copytree(library / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
    (root / "team").mkdir()
    for number in range(20):
        (root / "team" / f"part{number}.py").write_text(usual_code(number))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "SEGMENT_NODES", 1000)
        patch.setattr(updating, "_BATCH_BYTES", 20_000)
        Engine(root / "index", executor=ThreadExecutor()).index(sorted(root.iterdir()))
    assert idiomary.open(root / "index").status().segments > 12
    return root / "index"


@pytest.fixture(scope="session")
def whole(scattered):
    return idiomary.open(scattered)
