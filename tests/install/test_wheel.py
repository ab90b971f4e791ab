import json
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from idiomary.errors import MissingExtra, needs_extra

ROOT = Path(__file__).parents[2]
SOURCE = "import json\n# parse the settings file\nwith open(path) as f:\n    settings = json.load(f)\n"


def test_the_wheel_holds_the_packages_whole_and_nothing_else(wheel):
    packages = [ROOT / "src/idiomary", *ROOT.glob("services/*/idiomary_*")]
    expected = {
        path.relative_to(package.parent).as_posix()
        for package in packages
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == expected
    assert {Path(name).suffix for name in held} == {
        *(".py", ".pyi", ".typed", ".npz", ".safetensors", ".tsv", ".json", ".html", ".css", ".js", ".svg")
    }


def test_a_read_only_installation_works_without_a_home(installation, read_only, write):
    project = write({"a.py": SOURCE})
    read_only(installation.site, installation.home)
    assert installation.idiomary("index", project).stderr == ""

    again = installation.idiomary("index", project, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split()[-1] for line in again.stderr.splitlines()}
    assert "unchanged" in again.stdout
    assert imported & {"idiomary", "numba", "rich", "grpc"} == {"idiomary"}

    read_only(installation.work)
    found = installation.idiomary("search", "json.load", NUMBA_DEBUG_CACHE="1").stdout
    assert "settings = json.load(f)" in found
    assert f"data loaded from '{installation.temporary}" in found
    assert "data saved" not in found
    asked = json.loads(installation.idiomary("ask", "parse the settings file", "--json").stdout)
    assert "json.load" in [match["api"] for match in asked["matches"]]


def test_the_command_for_a_missing_extra_needs_no_package_index():
    with pytest.raises(MissingExtra) as missing, needs_extra("portal"):
        __import__("not_installed")
    command = shlex.split(str(missing.value).partition("; run: ")[2])
    assert command[0] == sys.executable
    done = subprocess.run([*command, "--no-index", "--dry-run"], capture_output=True, text=True, check=True)
    assert "satisfied: starlette" in done.stdout
