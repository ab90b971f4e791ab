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
@pytest.mark.parametrize(
    ("kernel", "out", "height"),
    [
        ("within", "*u1", 1),
        ("within", "*u1", cuda.TILE_QUERIES),
        ("lowest", "*i64", 1),
        ("lowest", "*i64", cuda.TILE_QUERIES),
        ("ranked", "*i64", 1),
    ],
)
def test_kernels_compile(kernel, out, height, capability):
    kernel = getattr(cuda, kernel)
    types = {"out": out, "queries": "*fp32", "visible": "*u1", "HEIGHT": "constexpr", "WIDTH": "constexpr"}
    types |= dict.fromkeys(["vectors", "random_keys", "files"], "*i32") | dict.fromkeys(
        ["rows", "tiles"], "*i64"
    )
    source = triton.compiler.ASTSource(
        kernel,
        signature={name: types.get(name, "i32") for name in kernel.arg_names},
        constexprs={"HEIGHT": height, "WIDTH": cuda.TILE_TARGETS},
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
        device.load(np.zeros((100, DIMENSIONS), np.uint8), *np.zeros((2, 100)))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
def test_a_gpu_agrees_with_the_cpu_at_scale():
    random = np.random.default_rng(0)
    queries, vectors = (random.integers(0, 256, (n, DIMENSIONS), np.uint8) for n in (300, 1_000_000))
    eligible, random_keys = random.random(len(vectors)) < 0.9, random.permutation(len(vectors))

    def answers(name):
        device = open_device(name)
        targets = device.load(vectors, random_keys, np.arange(len(vectors)))
        found = device.within(queries, targets, random_keys[:200_000], 5000 * DIMENSIONS)
        return found, *device.nearest(queries, targets, eligible, 100, 3)

    np.testing.assert_equal(answers("cuda"), answers("cpu"))
