"""Steps as pickles, in which each segment travels by its name."""

import io
import pickle
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from idiomary.store.segment import Segment
from idiomary.store.sharding.segments import RemoteSegment
from idiomary.store.sharding.steps import Reference

_segment_of: ContextVar[Callable[[Reference], Segment]] = ContextVar("segment_of")


def _arrive(*fields: Any) -> Segment:
    return _segment_of.get()(Reference(*fields))


def encode(message: object) -> bytes:
    pickler = pickle.Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        Reference: lambda reference: (_arrive, tuple(reference)),
        RemoteSegment: lambda segment: (_arrive, tuple(segment.reference)),
    }
    pickler.dump(message)
    return buffer.getvalue()


def decode(data: bytes, segment_of: Callable[[Reference], Segment]) -> Any:
    previous = _segment_of.set(segment_of)
    try:
        return pickle.loads(data)
    finally:
        _segment_of.reset(previous)
