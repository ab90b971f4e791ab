import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
# Without this capability, root obeys permission bits like anyone else.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)


@dataclass(frozen=True)
class Installation:
    """The wheel's files, ahead of the checkout's on the path. Dependencies are this interpreter's."""

    site: Path
    home: Path
    temporary: Path
    work: Path

    def python(self, *arguments, **variables):
        places = {"PYTHONPATH": self.site, "HOME": self.home, "TMPDIR": self.temporary}
        done = subprocess.run(
            [*UNPRIVILEGED, sys.executable, *arguments],
            env={"PATH": os.environ["PATH"], **places, **variables},
            cwd=self.work, capture_output=True, text=True, check=False,
        )  # fmt: skip
        assert done.returncode == 0, done.stderr
        return done

    def idiomary(self, *arguments, **variables):
        return self.python(self.site / "bin/idiomary", *arguments, **variables)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def unpacked(wheel, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    subprocess.run([*PIP, "install", "--no-deps", "--no-index", "--target", site, wheel], check=True)
    return site


@pytest.fixture
def installation(unpacked, tmp_path):
    installation = Installation(*(tmp_path / name for name in ("site", "home", "temporary", "work")))
    subprocess.run(["cp", "-Rp", unpacked, installation.site], check=True)
    for folder in (installation.home, installation.temporary, installation.work):
        folder.mkdir()
    return installation


@pytest.fixture
def read_only(tmp_path):
    yield lambda *folders: subprocess.run(["chmod", "-R", "a-w", *folders], check=True)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)
