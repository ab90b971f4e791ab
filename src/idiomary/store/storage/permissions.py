"""Who may read an index in a folder.

It holds source code, so it starts as its owner's alone. From then on each new file copies its access from
the `segments` folder, whatever the writer's user and umask, so what `chmod -R` and `chgrp -R` grant lasts.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path


def restrict(root: Path) -> None:
    """Shut others out of a folder and all in it. A group that the folder was given on purpose stays in."""
    status = root.stat()
    is_shared = status.st_mode & stat.S_ISGID or status.st_gid != os.getegid()
    barred = stat.S_IRWXO if is_shared else stat.S_IRWXO | stat.S_IRWXG
    for path in [root, *root.rglob("*")]:
        # A volume's own folder may be someone else's, and an indexer's files come and go.
        with suppress(PermissionError, FileNotFoundError):
            if not path.is_symlink() and (mode := path.stat().st_mode) & barred:
                path.chmod(mode & ~barred)


def copy_access(folder: Path, path: Path) -> None:
    """Give a file or folder the permissions, group and owner of `folder`, as far as this user may."""
    status = folder.stat()
    mode = status.st_mode & 0o2777 if path.is_dir() else status.st_mode & 0o666 | 0o600
    with suppress(PermissionError):
        os.chown(path, -1, status.st_gid)
        os.chown(path, status.st_uid, -1)  # so that a run as root does not lock the owner out
    with suppress(PermissionError):
        path.chmod(mode if path.stat().st_gid == status.st_gid else mode & ~stat.S_IRWXG)
