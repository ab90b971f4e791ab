"""A transformer's vectors for texts, kept on disk so that a rerun encodes only what is new."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from idiomary.neural.encoder import encode
from idiomary.sast.graph import Array


def vectors_of(texts: Sequence[str], encoder: str, cache: Path | None) -> Array:
    path = cache and cache / f"vectors-{xxh3_64_hexdigest(encoder.encode())}.npz"
    known = {}
    if path and path.exists():
        with np.load(path) as stored:
            known = dict(zip(stored["digests"].tolist(), stored["vectors"], strict=True))
    digests = [xxh3_64_intdigest(text.encode()) for text in texts]
    if new := {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}:
        known.update(zip(new, encode(list(new.values()), encoder), strict=True))
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".draft.npz")
            np.savez(draft, digests=np.array(list(known), np.uint64), vectors=list(known.values()))
            draft.replace(path)
    return np.array([known[digest] for digest in digests])
