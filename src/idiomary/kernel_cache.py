"""Where compiled kernels are kept. Asking does not import Numba.

Numba renews a kernel only when its own file changes, though the machine code also holds functions and
constants from other files. So the folder is named by all the source that a kernel could draw on.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_hexdigest

_PACKAGE = Path(__file__).parent
_INSTALLED = _PACKAGE / "__pycache__" / "kernels"
# The packages that hold kernels, and the modules whose constants they read.
_KERNEL_SOURCES = (
    "compiled.py",
    "idioms/**/[!.]*.py",
    "neural/**/[!.]*.py",
    "sast/kinds.py",
    "sast/slots.py",
    "sast/graph.py",
)


@cache
def kernel_folder() -> Path | None:
    """In the first place that this user alone can write to, since what is found there gets run."""
    for place in filter(Path.is_absolute, _places()):
        with suppress(OSError):
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = place.lstat()
            if status.st_uid == os.geteuid() and not status.st_mode & 0o022 and os.access(place, os.W_OK):
                return _renewed(place)
    return None


def is_compiled() -> bool:
    """Whether the last kernel that a search runs has been kept."""
    folder = kernel_folder()
    return folder is not None and any(folder.glob("*/matching.*.nbi"))


def _places() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "idiomary").absolute()
    yield _INSTALLED
    # Unlike `Path.expanduser`, this does not raise for a user who has no home.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    yield Path(caches, "idiomary", "kernels")
    yield Path(os.environ.get("TMPDIR") or "/tmp", f"idiomary-kernels-{os.geteuid()}")


def _renewed(place: Path) -> Path:
    """The folder for the present source. Those for earlier versions are deleted."""
    sources = sorted(path for pattern in _KERNEL_SOURCES for path in _PACKAGE.glob(pattern))
    source = b"\0".join(map(Path.read_bytes, sources))
    name = Path(xxh3_64_hexdigest(bytes(_PACKAGE)), xxh3_64_hexdigest(source))
    folder = place / name
    folder.parent.mkdir(exist_ok=True)
    if not folder.exists():
        _copy_installed(_INSTALLED / name, folder)
    folder.mkdir(exist_ok=True)
    for outdated in set(folder.parent.iterdir()) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)
    return folder


def _copy_installed(installed: Path, folder: Path) -> None:
    """An image comes with its kernels, but Numba reads them only from a folder that it can write to."""
    with suppress(OSError), TemporaryDirectory(dir=folder.parent.parent) as draft:
        for file in installed.glob("*/*"):
            (copy := draft / file.relative_to(installed)).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
        Path(draft).rename(folder)  # so that no other process sees half a file
