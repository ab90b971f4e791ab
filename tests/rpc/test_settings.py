import re
from pathlib import Path

import pytest

from idiomary.cli.serving import read_settings
from idiomary.errors import InvalidRequest
from idiomary.serving.settings import variable


def test_a_flag_wins_over_its_variable(monkeypatch):
    for name, value in {
        "QUEUE": "7",
        "THREADS": "many",
        "ROOT": "/a, /b",
        "GIT_HOST": "one",
        "BATCH": "0",
    }.items():
        monkeypatch.setenv(f"IDIOMARY_{name}", value)
    _, options, _ = read_settings(["indexer", "--threads", "2", "--git-host=two", "--listen", "[::1]:7"])
    assert (options.queue, options.threads, options.git_host) == (7, 2, ["two"])
    assert (options.root, options.listen) == ([Path("/a"), Path("/b")], ("::1", 7))


@pytest.mark.parametrize(
    "line",
    [
        "oracle",
        "--listen nowhere",
        "--listen :70000",
        "matcher --threads 0",
        "--grace-seconds nan",
        "--batch 2",
    ],
)
def test_bad_settings_are_refused(line):
    with pytest.raises(InvalidRequest):
        read_settings(line.split())


def test_the_manual_lists_every_flag_with_its_variable():
    manual = (Path(__file__).parents[2] / "docs/services.md").read_text("utf-8")
    names = {
        name
        for service in ("indexer", "embedder", "matcher", "searcher")
        for name in vars(read_settings([service])[1])
    }
    flags = {"--" + name.replace("_", "-") for name in names}
    assert set(re.findall(r"^\| `(--\S+)` \| `(\w+)`", manual, re.MULTILINE)) == {
        (flag, variable(flag)) for flag in flags
    }
