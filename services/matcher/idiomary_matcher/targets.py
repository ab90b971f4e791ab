"""From the targets that a request names to the call sites themselves."""

import numpy as np

from idiomary.errors import InvalidRequest, ModelError
from idiomary.rpc.arrays import unpacked
from idiomary.rpc.v1.matcher_pb2 import Targets
from idiomary.store.corpus import Corpus
from idiomary.store.index import StoredIndex
from idiomary.store.manifest import Manifest, SegmentEntry
from idiomary.store.snapshot import Snapshot


class Referenced(Corpus):
    """A caller's corpus, as far as matching needs it: which files are in it, but not whose they are."""

    def __init__(self, directory: StoredIndex, encoded: bytes) -> None:
        targets = Targets.FromString(encoded)
        names = [each.name for each in targets.segments]
        if not names or len(set(names)) < len(names):
            raise InvalidRequest("the targets must name at least one segment, and each only once")
        segments = list(map(directory.segment, names))
        manifest = Manifest([SegmentEntry(name, "") for name in names])
        super().__init__(Snapshot(manifest, segments, None, directory.storage))
        self.owners = []
        for target, segment in zip(targets.segments, segments, strict=True):
            if not segment.model or segment.model != targets.model:
                raise ModelError(
                    f"segment {target.name} lacks the embeddings of model {targets.model[:40]!r}"
                )
            if len(target.files) != (len(segment.files) + 7) // 8:
                raise InvalidRequest(f"segment {target.name} needs a bit for each of its files")
            visible = np.unpackbits(unpacked(target.files, "u1"), count=len(segment.files))
            self.owners.append(np.where(visible, 0, -1))
