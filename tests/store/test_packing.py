"""What a segment packs must come back as it was."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from idiomary.engine.indexing.extraction import extract
from idiomary.sast.graph import NODE
from idiomary.store.building import FileRecord, merge
from idiomary.store.ranges import pack_ranges, unpack_ranges
from idiomary.store.terms import PackedTerms


@pytest.mark.parametrize("count", [0, 1, 256, 3000])
def test_terms(count):
    random = np.random.default_rng(count)
    references = ["", "f", "é.f", "a.b().f", "a.b().0.c().<super>.g", "a()"]
    terms = sorted(
        f"{random.integers(5)} w{number} {random.choice(references)} {random.choice(['', 'df'])}"
        for number in range(count)
    )
    packed = PackedTerms.read(PackedTerms.of(pa.array(terms, pa.string())).arrays("uses"), "uses")
    assert packed.take(np.arange(count)).to_pylist() == terms
    for prefix in [
        "",
        "0",
        "4",
        "5",
        "2 w1",
        "3 x",
        *(" ".join(term.split(" ")[:2]) + " " for term in terms[::40]),
    ]:
        span = packed.span(prefix)
        assert span.start == sum(term < prefix for term in terms)
        assert terms[span.start : span.stop] == [term for term in terms if term.startswith(prefix)]


@pytest.mark.parametrize("count", [1, 2, 1000])
def test_ranges(count):
    random = np.random.default_rng(count)
    nodes = np.zeros(count, NODE)
    for field, end in (("parent", 4), ("kind", 20), ("length", 256)):
        nodes[field] = random.integers(end, size=count)
    ranges = np.sort(random.integers(1 << 24, size=(count, 2)))
    assert unpack_ranges(pack_ranges(ranges, nodes), nodes).tolist() == ranges.tolist()


def test_random_keys_are_even_and_do_not_depend_on_storage():
    first, second = (
        extract([(FileRecord("shop", f"{name}.py", name, 0), b"len(1)\n" * 2000)]) for name in "ab"
    )
    whole = merge([(second, np.ones(1, bool)), (first, np.ones(1, bool))])
    keys = whole.random_keys[:]
    assert keys.tolist() == [*second.random_keys[:].tolist(), *first.random_keys[:].tolist()]
    assert len(set(keys.tolist())) == 4000
    assert all(200 < count < 300 for count in Counter((keys >> 28).tolist()).values())
