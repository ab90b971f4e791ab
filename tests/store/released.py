"""Two small indexes in each earlier format, and the sources that they hold.

An archive is made by running this file with an earlier `src` on PYTHONPATH: commit 3b0aac8's for format 1,
ed09951's for format 2, and 381636b's for format 3.
"""

import json
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import idiomary
from idiomary.neural import DIMENSIONS
from idiomary.neural.forest import EDGE_TYPES, MAX_DEPTH
from idiomary.neural.labels import HASH_ROWS
from idiomary.neural.model import Model
from idiomary.store.manifest import FORMAT, Manifest

_READER = """
import json

def read_{0}(path):
    "Read the {0}."
    with open(path) as {0}:
        return json.load({0})
"""
_CELLS = [
    {"cell_type": "markdown", "source": "# Sales"},
    {"cell_type": "code", "source": "%matplotlib inline\nimport json"},
    {"cell_type": "mystery"},
    {"cell_type": "code", "source": "sales = json.load(open('sales.json'))"},
    {"cell_type": "code", "source": "def broken(x y): pass"},
]
SOURCES = {
    "shop/shop/__init__.py": b"from .reading import read_prices\n",
    "shop/shop/reading.py": "".join(map(_READER.format, ["prices", "stock", "orders", "users"] * 5)).encode(),
    "shop/main.py": b"import shop\nprint(shop.read_prices('prices.json'))\n",
    "shop/changed.py": b"max(1, 2)\n",
    "shop/empty.py": b"",
    "shop/latin.py": "# coding: latin-1\nprint('café')\n".encode("latin-1"),
    "shop/broken.py": b"len(a)\ndef f(:\n",
    "shop/binary.py": b"\0\1\2",
    "shop/huge.py": b"#" * 11 * 2**20,
    "lab/sales.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": _CELLS}).encode(),
    "lab/tests/test_reading.py": _READER.format("sample").encode(),
}
# What the first run saw besides. The second left both in their segment, as dead files.
_EARLIER = {"shop/changed.py": b"min(1, 2)\n", "shop/deleted.py": b"min(3, 4)\n"}


def archive_of(version):
    return Path(__file__).with_name(f"format{version}.tar.xz")


def write_sources(folder, files=SOURCES):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return [folder / "shop", folder / "lab"]


def own_model():
    """Its weights repeat, so that it packs into little."""
    labels = np.resize(np.arange(331, dtype=np.int16) % 23, (HASH_ROWS + 2, DIMENSIONS))
    edges = np.resize(np.arange(7, dtype=np.int16), (MAX_DEPTH, EDGE_TYPES, DIMENSIONS))
    return Model(labels, edges, edges.copy(), ["load"], near=9)


def _make(folder, name):
    engine = idiomary.open(folder / name)
    sources = write_sources(folder, SOURCES | _EARLIER)
    engine.index(sources, embeddings=False)
    if name == "own-model":
        own_model().save(folder / "model")
        engine.embed(folder / "model")
    (folder / "shop/deleted.py").unlink()
    engine.index(write_sources(folder))
    path = folder / name / "manifest.json"
    manifest = Manifest.decode(path.read_bytes())
    moved = {key: replace(each, location=f"/src/{key}") for key, each in manifest.repositories.items()}
    path.write_bytes(replace(manifest, repositories=moved).encode())
    return folder / name


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive_of(FORMAT), "w:xz") as archive:
        for name in ("own-model", "no-embeddings"):
            archive.add(
                _make(Path(scratch), name),
                name,
                filter=lambda each: each.replace(uname="", gname="", deep=False),
            )
