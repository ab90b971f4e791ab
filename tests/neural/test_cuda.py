"""What only the CUDA device does. `test_comparison.py` checks its answers, interpreted and on hardware."""

import numpy as np
import pytest

from idiomary.errors import IdiomaryError
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import open_device

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")
cuda = pytest.importorskip("idiomary.neural.cuda")


@pytest.mark.parametrize("capability", [80, 90])
@pytest.mark.parametrize("height", [1, cuda.TILE_QUERIES])
@pytest.mark.parametrize(
    ("kernel", "own"),
    [
        (cuda.within, {"out": "*u1", "threshold": "i32"}),
        (cuda.ranked, {"out": "*i64", "lots": "*i32", "slack": "i32"}),
    ],
    ids=["within", "ranked"],
)
def test_kernels_compile(kernel, own, height, capability):
    types = {"queries": "*fp32", "targets": "*i32", "rows": "*i64", "count": "i32", **own}
    source = triton.compiler.ASTSource(
        kernel,
        signature={name: types.get(name, "constexpr") for name in kernel.arg_names},
        constexprs={"WORDS": DIMENSIONS // 4, "HEIGHT": height, "WIDTH": cuda.TILE_TARGETS},
    )
    compiled = triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", capability, 32))
    assert f".target sm_{capability}" in compiled.asm["ptx"]
    assert "fma.rn.f32" in compiled.asm["ptx"]
    assert compiled.asm["cubin"].startswith(b"\x7fELF")


def test_no_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(IdiomaryError, match="cannot use the cuda device"):
        open_device("cuda")


def test_targets_that_do_not_fit_are_refused():
    device = cuda.Cuda(torch.device("cpu"), lambda: 1000)
    with pytest.raises(IdiomaryError, match="the GPU has 1,000 free"):
        device.load(np.zeros((100, DIMENSIONS), np.uint8))


@pytest.mark.parametrize("free", [1 << 20, 1 << 30, 80 << 30])
def test_batches_cover_the_work_and_fit_the_memory(free):
    queries, rows = cuda.Cuda(torch.device("cpu"), lambda: free)._batches(5000, 3_000_000, kept=100)
    assert queries[-1].stop >= 5000 and rows[-1].stop >= 3_000_000
    assert 3 * 8 * queries[0].stop * (rows[0].stop + 100) <= free // 2
    assert queries[0].stop * rows[0].stop < 2**30


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
def test_a_gpu_agrees_with_the_cpu_at_scale():
    random = np.random.default_rng(0)
    queries, vectors = (random.integers(0, 256, (n, DIMENSIONS), np.uint8) for n in (300, 1_000_000))
    eligible, lots = random.random(len(vectors)) < 0.9, random.permutation(len(vectors))

    def answers(name):
        device = open_device(name)
        targets = device.load(vectors)
        found = device.within(queries, targets, lots[:200_000], 5000 * DIMENSIONS)
        return found, *device.nearest(queries, targets, eligible, lots, 100, 3)

    np.testing.assert_equal(answers("cuda"), answers("cpu"))
