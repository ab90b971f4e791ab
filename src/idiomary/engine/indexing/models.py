"""Give an index a model, and its call sites that model's embeddings."""

import os
from functools import partial
from pathlib import Path

from idiomary.engine.indexing.updating import Progress, embed
from idiomary.neural.embedder import Embedder
from idiomary.store.writer import Writer


def adopt(writer: Writer, file: str | os.PathLike[str] | None = None) -> None:
    """Use the model in a file, or the shipped one."""
    from idiomary.neural.model import SHIPPED, Model

    path = Path(file or SHIPPED)
    model = Model.load(path)
    writer.directory.write_model(model.name, path.read_bytes())
    writer.model = model.name


def embed_the_rest(writer: Writer, embedder: Embedder, progress: Progress) -> None:
    if writer.model:
        writer.embed(partial(embed, embedder, writer.model), partial(progress, "Embedding"))
