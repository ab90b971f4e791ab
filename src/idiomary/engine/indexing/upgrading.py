"""Upgrade an index that an earlier release wrote, by analysing again the source that it holds.

This one mechanism serves a change of the format, of an analyser or of the embedding policy: raise that
version, and nothing more is needed. An upgrade is a write like any other, so it shows whole or not at all.
It runs on this machine's own cores, since a cluster's other services are not ready until it is done.
"""

import logging
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from xxhash import xxh3_64_hexdigest

from idiomary.engine.executors.local import LocalExecutor
from idiomary.engine.indexing.extraction import extract_stored
from idiomary.engine.indexing.linking import linker
from idiomary.engine.indexing.models import adopt
from idiomary.engine.indexing.updating import batches, prepare
from idiomary.errors import (
    IndexBusy,
    IndexDamaged,
    IndexOutdated,
    ModelError,
    NotFound,
    StorageError,
    Unavailable,
)
from idiomary.languages import LANGUAGES
from idiomary.neural.embedder import LocalEmbedder
from idiomary.neural.policy import POLICY
from idiomary.store.index import StoredIndex
from idiomary.store.manifest import FORMAT, Manifest
from idiomary.store.opening import copy_folder, copy_folders
from idiomary.store.snapshot import Snapshot
from idiomary.store.writer import Writer, locked

_REPORT_SECONDS = 3

logger = logging.getLogger(__name__)


class Upgrader:
    """Gives one index's snapshots in this release's versions."""

    def __init__(self, directory: StoredIndex) -> None:
        directory.versions = {name: each.version for name, each in LANGUAGES.items()} | {"embedding": POLICY}
        self._directory = directory
        self._lock = threading.Lock()
        self._may_have_copies = True
        self._copied: str | None = None  # the version of the manifest that `copy` was made from
        self.copy: StoredIndex | None = None  # what is read in place of an index that cannot be written

    def snapshot(self, *, verify: bool = False) -> Snapshot:
        while True:
            if (copy := self.copy) and self._copied == self._directory.version() and copy.exists():
                return copy.snapshot(verify=verify)
            with suppress(IndexOutdated):
                snapshot = self._directory.snapshot(verify=verify)
                self._drop_copies()
                return snapshot
            with self._lock:
                self._upgrade_or_copy()

    def upgrade(self) -> None:
        """Upgrade the index itself, if there is one and it needs that."""
        while self._directory.exists() and not self._directory.is_current():
            _upgrade(self._directory, self._directory)

    def _upgrade_or_copy(self) -> None:
        directory = self._directory
        version, manifest = directory.manifest()
        key = xxh3_64_hexdigest(manifest.encode() + repr((FORMAT, directory.versions)).encode())
        if not any((folder / key).exists() for folder in copy_folders(directory.location)):
            try:
                return self.upgrade()
            except StorageError as error:
                _report("upgrading a private copy of the index", directory, reason=str(error))
        folder = copy_folder(directory.location)
        copy = StoredIndex(folder / key)
        copy.versions = directory.versions
        _upgrade(directory, copy)
        for earlier in set(folder.iterdir()) - {folder / key}:
            shutil.rmtree(earlier, ignore_errors=True)
        self.copy, self._copied, self._may_have_copies = copy, version, True
        return None

    def _drop_copies(self) -> None:
        """They would keep source code that has since been removed from the index."""
        if self._may_have_copies:
            self.copy, self._may_have_copies = None, False
            for folder in copy_folders(self._directory.location):
                shutil.rmtree(folder, ignore_errors=True)


def _upgrade(origin: StoredIndex, target: StoredIndex) -> None:
    """Return early, for the caller to look again, if another process changes `origin` meanwhile."""
    with locked(target, waiting=partial(_report, "waiting for the writer of the index", origin)):
        if target.exists() and target.is_current():
            return
        if origin.manifest()[1].format == 1:  # its files were left open to every user
            target.storage.restrict()
        version, manifest = origin.manifest()
        # With no catalog, so that one which is down or read-only cannot hold the upgrade up.
        empty = Snapshot(replace(manifest, segments=[]), [], None, target.storage)
        writer = Writer(target, version if target is origin else None, empty, linker())
        writer.replaced += manifest.files
        try:
            _analyse_again(origin, version, manifest, writer)
            writer.publish()
        except (IndexBusy, IndexDamaged):
            if origin.version() == version:
                raise
            return
        finally:
            if target.exists():
                target.sweep()
        with suppress(StorageError, Unavailable):
            target.snapshot().fill_catalog()
    _report("upgraded the index", origin)


def _analyse_again(origin: StoredIndex, version: str, manifest: Manifest, writer: Writer) -> None:
    if manifest.model:
        try:
            adopt(writer, origin.model_path(manifest.model))
        except (NotFound, ModelError) as error:
            _report("using the shipped model for the index", origin, logging.WARNING, reason=str(error))
            adopt(writer)
    texts = list(map(origin.texts, manifest.segments))
    done, total, reported = 0, sum(map(len, texts)), time.monotonic()
    _report("upgrading the index", origin, done=done, total=total)
    work = partial(prepare, extract_stored, LocalEmbedder(writer.directory.model_folder), writer.model)
    for segment in LocalExecutor().map(work, batches(chain.from_iterable(texts))):
        writer.add(segment)
        done += len(segment.files)
        if time.monotonic() > reported + _REPORT_SECONDS:
            if origin.version() != version:  # a bucket has no lock, so another upgrade may have won
                raise IndexBusy(f"another process changed the index at {origin.location} meanwhile")
            _report("upgrading the index", origin, done=done, total=total)
            reported = time.monotonic()


def _report(event: str, directory: StoredIndex, level: int = logging.INFO, **fields: object) -> None:
    """A server logs this as JSON, and the command prints it."""
    logger.log(level, event, extra={"fields": {"index": directory.location, **fields}})
