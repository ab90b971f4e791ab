"""The embedder: forests in, order embeddings out."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from idiomary.errors import ModelError
from idiomary.neural.forest import Forest
from idiomary.sast.graph import Array

if TYPE_CHECKING:
    from idiomary.neural.model import Model
    from idiomary.neural.network import Network


class Embedder(Protocol):
    """Indexing sends its embedder to worker processes, so it must be picklable."""

    def embed(self, model: str, forest: Forest) -> Array:
        """One vector for each tree, by the model of that name and no other."""


class LocalEmbedder:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        """`folder` holds each model as NAME.safetensors."""
        self._folder = folder
        self._device = device

    def embed(self, model: str, forest: Forest) -> Array:
        loaded = _load(self._folder / f"{model}.safetensors")
        if self._device == "cpu":
            return loaded.embed(forest)
        return _network(self._folder / f"{model}.safetensors", self._device).embed(forest, loaded.table)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        # A worker uses its own core: the bytes are the same, and sooner there than a GPU would have started.
        return LocalEmbedder, (self._folder,)


@lru_cache(maxsize=4)
def _load(path: Path) -> "Model":
    from idiomary.neural.model import Model

    try:
        model = Model.load(path)
        if model.name != path.stem:
            raise ModelError(f"{path} holds another model than the one that made the index's embeddings")
    except ModelError as error:
        raise ModelError(f"{error}; `idiomary embed` makes the embeddings anew") from error
    return model


@lru_cache(maxsize=2)
def _network(path: Path, device: str) -> "Network":
    from idiomary.neural.network import Network

    return Network.of(_load(path)).to(device)
