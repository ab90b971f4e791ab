"""Run a `transformers` encoder, chosen by its name on the hub or by a folder."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from idiomary.errors import ModelError
from idiomary.sast.graph import Array

_BATCH = 128
_MAX_TOKENS = 256


def encode(texts: Sequence[str], name: str, *, device: str = "cpu") -> Array:
    """A unit vector for each text: the mean of the encoder's last layer."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        model = AutoModel.from_pretrained(name, dtype=torch.float32).to(device).eval()
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the encoder {name!r}: {error}") from error
    # Texts of similar length need little padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for start in range(0, len(texts), _BATCH):
            chosen = order[start : start + _BATCH]
            batch = tokenizer(
                [texts[index] for index in chosen],
                padding=True,
                truncation=True,
                max_length=_MAX_TOKENS,
                return_tensors="pt",
            ).to(device)
            summed = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
            vectors[chosen] = torch.nn.functional.normalize(summed, dim=1).cpu().numpy()
    return vectors
