"""A bidirectional LSTM over each token's word vectors, shape and characters."""

import torch
from torch import Tensor, nn

from unsee.detectors.pii.tagger import tokens

CODE, LEVELS = 20, 16
"""The numbers that are shipped for each word of the lexicon, and the values that each can take."""


class Encoder(nn.Module):
    """From all that the word vectors say of a word to its code. Only the codes are shipped."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(width, 160), nn.GELU(), nn.Linear(160, CODE), nn.Sigmoid()
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """From 0 to LEVELS - 1. Noise stands in for the rounding while it trains."""
        code = self.layers(vectors) * (LEVELS - 1)
        return code + torch.rand_like(code) - 0.5 if self.training else code.round()


class Tagger(nn.Module):
    def __init__(self, common: int) -> None:
        super().__init__()
        self.common = nn.Embedding(common + 1, 32, sparse=True)
        self.shapes = nn.Embedding(tokens.SHAPES, 12)
        self.characters = nn.Embedding(tokens.ALPHABET, 24)
        self.spelling = nn.Conv1d(24, 80, 4, padding=2)
        self.mixing = nn.Linear(CODE + 32 + 12 + 80, 128)
        self.context = nn.LSTM(128, 128, 2, bidirectional=True, dropout=0.2)
        self.dropout, self.classes = nn.Dropout(0.15), nn.Linear(256, 3)

    def spelled(self, characters: Tensor) -> Tensor:
        """From N×CHARACTERS to N×80."""
        return self.spelling(self.characters(characters).transpose(1, 2)).max(dim=2).values

    def logits(self, codes: Tensor, common: Tensor, shapes: Tensor, spelled: Tensor) -> Tensor:
        """All are tokens×batch, with their features last."""
        learned = self.dropout(torch.cat([self.common(common), spelled], dim=2))
        features = torch.cat([codes / 3 - 2.5, self.shapes(shapes), learned], dim=2)
        return self.classes(self.dropout(self.context(self.mixing(features))[0]))

    def forward(self, codes: Tensor, common: Tensor, shapes: Tensor, characters: Tensor) -> Tensor:
        """The chances of the classes, for the tokens of one text."""
        inputs = codes, common, shapes, self.spelled(characters)
        return self.logits(*(one[:, None] for one in inputs))[:, 0].softmax(dim=1)
