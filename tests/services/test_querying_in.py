"""A query with --in moves no pinned repository and adds no file twice, in a folder or on a server."""

import json
import subprocess

import pytest

from idiomary.cli import main


@pytest.fixture(params=["index", "server"])
def run(request, launch, tmp_path, capsys):
    is_remote = request.param == "server"
    where = launch(index=tmp_path / "index", root=tmp_path).address if is_remote else tmp_path / "index"

    def run(*words):
        status = main([*map(str, words), f"--{request.param}", str(where)])
        return status, *capsys.readouterr()

    run.is_remote = is_remote
    return run


@pytest.fixture
def shop(write):
    """A clean work tree with `new.py`, whose tag `v1` has `old.py`."""
    root = write({"core/old.py": "len(a)"}, "shop")
    git = ["git", "-C", root, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for step in ("init -q", "add .", "commit -qm1", "tag v1", "mv core/old.py core/new.py", "commit -qm2"):
        subprocess.run([*git, *step.split()], check=True)
    return root


def test_a_pinned_repository_stays(run, shop):
    run("index", shop, "--ref", "v1", "--no-embeddings")
    status, output, errors = run("uses", "len", "--in", shop)
    assert (status, output) == (0, "shop/core/old.py:1: len(a)  # call\n")
    assert "shop stays at commit" in errors
    if run.is_remote:
        assert run("sync")[0] == 0
    assert run("uses", "len")[1] == output

    run("index", shop, "--name", "work")
    assert run("uses", "len", "--in", shop)[1:] == ("work/core/new.py:1: len(a)  # call\n", "")


def test_a_source_is_updated_under_its_name_and_never_added_twice(run, shop, write):
    run("index", shop, "--name", "store", "--no-embeddings")
    write({"more.py": "len(b)"}, "shop")
    both = "store/core/new.py:1: len(a)  # call\nstore/more.py:1: len(b)  # call\n"
    assert run("uses", "len", "--in", shop)[1] == both

    for source in (shop / "core", shop / "more.py", shop.parent):
        status, output, errors = run("uses", "len", "--in", source, "--json")
        if run.is_remote:
            assert status == 2
            assert "shares files with the repository 'store'" in errors
        else:
            assert json.loads(output)["total"] == (2 if source == shop.parent else 1)
        assert run("uses", "len")[1] == both
