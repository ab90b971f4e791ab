"""Scripts that have a shebang line and no suffix, and those that a notebook runs."""

import shutil

import pytest

from idiomary.languages import DEFAULT
from idiomary.languages.python.files.ipython import to_python

LONG = "#!/usr/bin/env python3\n" + "print(1)\n" * 100


@pytest.mark.parametrize("kind", ["folder", "commit", "zip", "gztar"])
def test_every_kind_of_source_lists_them(kind, write, commit, contents, tmp_path_factory):
    scripts = {"bin/long": LONG, "bin/short": "#!/usr/bin/python\n", "z.py": "f()\n"}
    spec = write(
        scripts | {"bin/shell": "#!/bin/sh\n" * 100, "NOTES": "python\n", "EMPTY": "", "a.txt": LONG}
    )
    ref = commit(spec) if kind == "commit" else None
    if kind in ("zip", "gztar"):
        spec = shutil.make_archive(tmp_path_factory.mktemp("archives") / "shop", kind, spec.parent, spec.name)
    assert contents(spec, ref=ref) == scripts


@pytest.mark.parametrize(
    ("line", "is_python"),
    [
        ("#! /opt/tools/bin/python3.12 -u", True),
        ("#!/usr/bin/env python2\r", True),
        ("#!/usr/bin/env -S LANG=C pypy3 -O", True),
        ("#!/usr/bin/env -S uv run --script", True),
        ("#!python", True),
        ("#!/opt/python/bin/sh", False),
        ("#!/bin/sh -c python", False),
        ("#!/usr/bin/env\npython", False),
        ("#!/usr/bin/python-config", False),
        ("# python", False),
    ],
)
def test_shebang_lines(line, is_python):
    assert DEFAULT.files.is_script(f"{line}\n".encode()) == is_python


@pytest.mark.parametrize(
    ("magic", "python"),
    [
        ("%run ./preamble.ipynb", "from .preamble import *"),
        ("%run -i '../shared/01-setup.py' --fast", "from ..shared._01_setup import *"),
        ("%run -t -N 3 setup", "from .setup import *"),
        ("%run -m shop.cli", "from shop.cli import *"),
        ("%run $script", "..."),
        ("%run {folder}/setup.py", "..."),
        ("%run /etc/setup.py", "..."),
        ("%run lambda.py", "..."),
        ("%run ..", "..."),
    ],
)
def test_run_is_a_star_import_on_the_same_line(magic, python):
    assert to_python(f"{magic}\nf()\n") == f"{python}\nf()\n"
