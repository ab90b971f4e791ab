"""Rebuilding and restoring an index that is in use, and killing the process that writes one."""

import shutil
import subprocess
import sys

import psutil
import pytest

import idiomary
from idiomary import errors
from idiomary.engine.embedded import Engine
from idiomary.store.opening import open_index
from tests.services.launching import Service, until

# Its workers' results are larger than a pipe holds, and no one is left to read them.
STALLED_PARENT = """
import time
from idiomary.engine.executors.local import LocalExecutor
for _ in LocalExecutor().map(lambda size: time.sleep(0.2) or bytes(size), [2**22] * 1000):
    print(flush=True)
"""


def test_a_deleted_index_is_rebuilt_under_a_running_server(write, tmp_path):
    index, declared = tmp_path / "index", write({"a.py": "len(a)\n"}, "code/declared")
    added = write({"b.py": "len(b)\n"}, "code/added")
    (tmp_path / "list.toml").write_text(f"[declared]\nlocation = '{declared}'\n")
    with Service(index=index, root=tmp_path / "code", repositories=tmp_path / "list.toml") as server:
        client = idiomary.connect(server.address)
        client.sync()
        for rebuild, path in [(lambda: client.index(added), "b.py"), (client.sync, "a.py")]:
            shutil.rmtree(index)
            rebuild()
            assert [use.path for use in client.uses("len").uses] == [path]
            assert client.like("len(x)").places


def test_a_folder_of_other_files_is_not_taken_for_an_indexers_remains(write):
    source = write({"indexer/main.py": "len(a)\n"})
    with pytest.raises(errors.InvalidRequest, match="holds other files"):
        idiomary.open(source).index(source)


def test_a_detached_reader_outlives_a_restore_over_its_files(write, tmp_path):
    index = tmp_path / "index"
    idiomary.open(index).index(write({"a.py": "len(a)\n" * 1000}))
    backup, reader = shutil.copytree(index, tmp_path / "backup"), Engine(open_index(index, detached=True))
    before = reader.uses("len")
    for segment in index.glob("segments/*"):
        segment.write_bytes(bytes(segment.stat().st_size))  # `cp` empties it, which would kill this test
    assert reader.uses("len") == before
    with pytest.raises(errors.IndexDamaged):
        reader.status(verify=True)
    shutil.copytree(backup, index, dirs_exist_ok=True)
    assert (reader.uses("len"), len(reader.status(verify=True).repositories)) == (before, 1)


def test_a_writer_does_not_publish_over_a_restore(write, tmp_path):
    engine, source = idiomary.open(tmp_path / "index"), write({"a.py": "len(a)\n"})
    engine.index(source)
    backup = shutil.copytree(tmp_path / "index", tmp_path / "backup")

    def restore(*_):
        shutil.copytree(backup, tmp_path / "index", dirs_exist_ok=True)

    with pytest.raises(errors.IndexBusy, match="replaced"):
        engine.index(write({"b.py": "len(b)\n"}, "second"), progress=restore)
    assert engine.uses("len").total == 1


def test_workers_end_with_their_parent():
    def running():
        return [each for each in children if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]

    with subprocess.Popen([sys.executable, "-c", STALLED_PARENT], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    try:
        assert children
        until(lambda: not running(), seconds=30)
    finally:
        for each in running():
            each.kill()
