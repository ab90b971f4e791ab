"""The three kinds of node feature in the paper's Table 1. Each module takes the numbers of texts."""

from collections.abc import Iterable, Sequence

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from torch import Tensor, nn

from idiomary.sast.graph import Array

WIDTH = 64
_BPE_TOKENS = 2000
_BPE_LENGTH = 16


def one_hot(texts: Sequence[str]) -> nn.Module:
    return nn.Embedding(len(texts), WIDTH)


class BytePairs(nn.Module):
    """The mean of learned vectors for a text's tokens."""

    def __init__(self, texts: Sequence[str], training_texts: Iterable[str]) -> None:
        super().__init__()
        tokenizer = Tokenizer(models.BPE(unk_token="<unknown>"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        special = ["<padding>", "<unknown>"]
        trainer = trainers.BpeTrainer(
            vocab_size=_BPE_TOKENS, special_tokens=special, limit_alphabet=128, show_progress=False
        )
        tokenizer.train_from_iterator(training_texts, trainer)
        tokenizer.enable_padding(length=_BPE_LENGTH)
        tokenizer.enable_truncation(_BPE_LENGTH)
        self.tokens = torch.tensor([each.ids for each in tokenizer.encode_batch(texts)])
        self.bag = nn.EmbeddingBag(tokenizer.get_vocab_size(), WIDTH, padding_idx=0)

    def forward(self, numbers: Tensor) -> Tensor:
        return self.bag(self.tokens[numbers])


def projected(vectors: Array) -> nn.Module:
    """A learned projection of a transformer's vectors, which stay as they are."""
    table = torch.from_numpy(vectors)
    table = (table - table.mean(dim=0)) / table.std(dim=0)  # short texts lie in a narrow cone
    return nn.Sequential(nn.Embedding.from_pretrained(table), nn.Linear(table.shape[1], WIDTH))
