"""What every device must answer, held against the plain formula."""

import importlib.util
import sys

import numpy as np
import pytest

from idiomary.errors import InvalidRequest, MissingExtra
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import MAX_SLACK, open_device

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def interpreted():
    """A second copy of the CUDA module, whose kernels run in Triton's interpreter."""
    pytest.importorskip("triton")
    spec = importlib.util.find_spec("idiomary.neural.cuda")
    module = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_INTERPRET", "1")
        spec.loader.exec_module(module)
    return module


@pytest.fixture(params=["cpu", "interpreter", "interpreter with little memory", "cuda"])
def device(request):
    if request.param.startswith("interpreter"):
        free = 200_000 if "little" in request.param else 1 << 30
        return request.getfixturevalue("interpreted").Cuda(torch.device("cpu"), lambda: free)
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")
    return open_device(request.param)


def vectors(count, seed):
    return np.random.default_rng(seed).integers(0, 256, (count, DIMENSIONS), np.uint8)


def filled(*values):
    return np.repeat(np.array(values, np.uint8)[:, None], DIMENSIONS, axis=1)


def energy(queries, targets):
    queries, targets = torch.tensor(queries).long(), torch.tensor(targets).long()
    return (queries[:, None] - targets[None]).clamp(min=0).square().sum(dim=2).numpy()


def load(device, vectors, random_keys=None):
    """Each target is in a file of its own."""
    numbers = np.arange(len(vectors))
    return device.load(vectors, numbers if random_keys is None else random_keys, numbers)


def check_nearest(device, queries, targets, eligible, limit, slack):
    random_keys = np.random.default_rng(3).integers(0, 1 << 32, len(targets), np.uint32)
    expected = (energy(queries, targets) + slack * targets.sum(axis=1, dtype=np.int64)) << 32 | random_keys
    order = np.flatnonzero(eligible)[expected[:, eligible].argsort()[:, :limit]]
    keys, rows = device.nearest(queries, load(device, targets, random_keys), eligible, limit, slack)
    assert keys.dtype == np.uint64
    assert rows.tolist() == order.tolist()
    assert keys.tolist() == np.take_along_axis(expected, order, 1).tolist()


@pytest.mark.parametrize(("height", "width"), [(1, 1), (1, 300), (4, 64), (7, 129), (70, 200)])
def test_within_follows_the_formula(device, height, width):
    queries, targets = vectors(height, 0), vectors(150, 1)
    rows = np.random.default_rng(2).integers(0, len(targets), width, np.int32)
    energies = energy(queries, targets[rows])
    found = device.within(queries, load(device, targets), rows, energies[0, 0])
    assert found.dtype == np.bool_
    assert found.tolist() == (energies <= energies[0, 0]).tolist()


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [
        (-(2**40), [False, False, False]),
        (0, [False, False, True]),
        (DIMENSIONS, [False, True, True]),
        (DIMENSIONS * 255**2 - 1, [False, True, True]),
        (2**40, [True, True, True]),
    ],
)
def test_extremes_are_exact(device, threshold, expected):
    targets = load(device, filled(0, 254, 255))
    assert device.within(filled(255), targets, np.arange(3), threshold).tolist() == [expected]


@pytest.mark.parametrize(
    ("height", "limit", "slack"), [(1, 1, 0), (5, 10, 40), (3, 1000, MAX_SLACK), (19, 2, 1)]
)
def test_nearest_follows_the_formula(device, height, limit, slack):
    eligible = np.random.default_rng(2).random(1100) < 0.6
    eligible[256:512] = False
    check_nearest(device, vectors(height, 0), vectors(1100, 1), eligible, limit, slack)


def test_a_long_scan_misses_nothing():
    eligible = np.random.default_rng(2).random(40_000) < 0.9
    device, queries, targets = open_device("cpu"), vectors(2, 0), vectors(40_000, 1)
    check_nearest(device, queries, targets, eligible, 500, 2)
    found = device.within(queries, load(device, targets), np.flatnonzero(eligible), 5000 * DIMENSIONS)
    assert np.array_equal(found, energy(queries, targets[eligible]) <= 5000 * DIMENSIONS)


def test_random_keys_break_ties(device):
    random_keys = np.random.default_rng(0).permutation(300).astype(np.uint32) + (2**32 - 300)
    keys, rows = device.nearest(
        filled(1), load(device, filled(*[9] * 300), random_keys), np.ones(300, bool), 3, 0
    )
    assert keys.tolist() == [random_keys[rows[0]].tolist()] == [[2**32 - 300, 2**32 - 299, 2**32 - 298]]


def test_empty_batches_give_empty_answers(device):
    targets = load(device, vectors(5, 0))
    assert device.within(vectors(0, 0), targets, np.arange(5), 1).shape == (0, 5)
    assert device.within(vectors(2, 0), load(device, vectors(0, 0)), np.arange(0), 1).shape == (2, 0)
    keys, rows = device.nearest(vectors(2, 0), targets, np.zeros(5, bool), 3, 0)
    assert keys.shape == rows.shape == (2, 0)


def test_mapped_vectors_are_read_as_they_lie(device, tmp_path):
    filled(1, 2, 3).tofile(tmp_path / "vectors")
    mapped = np.memmap(tmp_path / "vectors", np.uint8, "r").reshape(3, DIMENSIONS)
    assert np.shares_memory(load(open_device("cpu"), mapped).vectors, mapped)
    assert device.within(filled(2), load(device, mapped), np.arange(3), 0).tolist() == [[False, True, True]]


def test_malformed_arguments_never_reach_a_kernel():
    device, some = open_device("cpu"), vectors(3, 0)
    for row in (-1, 3):
        with pytest.raises(IndexError, match="outside the 3 targets"):
            device.within(some, load(device, some), np.array([0, row]), 0)
    for wrong in (some[:, 1:], some.astype(np.float32), some[0]):
        with pytest.raises(ValueError, match="must be uint8"):
            load(device, wrong)
    with pytest.raises(ValueError, match="one entry for each target"):
        load(device, some, np.arange(2))
    with pytest.raises(ValueError, match="an entry for each file"):
        device.nearest(some, load(device, some), np.ones(2, bool), 1, 0)
    with pytest.raises(ValueError, match="slack"):
        device.nearest(some, load(device, some), np.ones(3, bool), 1, MAX_SLACK + 1)


def test_an_unknown_device_is_refused():
    with pytest.raises(InvalidRequest, match="no device 'tpu'"):
        open_device("tpu")


def test_cuda_without_torch_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "idiomary.neural.cuda", raising=False)
    with pytest.raises(MissingExtra, match=r"^this needs torch.*pip install 'idiomary\[torch\]'$"):
        open_device("cuda")
