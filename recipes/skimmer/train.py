"""Train the skimmer, resuming from its checkpoint, and write it as ONNX into the same folder."""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from recipes.codes import fitting
from recipes.skimmer import strips
from recipes.skimmer.texts import Texts
from unsee.core.arrays import Array
from unsee.detectors.ocr import skimmer

_PIXELS = 7680  # along all the strips of a batch
_WIDTH = 128
_REACH = 1.3  # steps from a character's middle within which it may be given
_CLASSES = {character: n for n, character in enumerate(skimmer.ALPHABET)}


def _layer(inputs: int, outputs: int, stride: int | tuple[int, int]) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Block(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(
            nn.Conv2d(_WIDTH, _WIDTH, (1, 7), padding=(0, 3), groups=_WIDTH, bias=False),
            nn.BatchNorm2d(_WIDTH),
            nn.Conv2d(_WIDTH, 2 * _WIDTH, 1, bias=False),
            nn.BatchNorm2d(2 * _WIDTH),
            nn.ReLU(inplace=True),
            nn.Conv2d(2 * _WIDTH, _WIDTH, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class Skimmer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _layer(1, 16, 2),
            _layer(16, 32, 2),
            _layer(32, 32, 1),
            _layer(32, 64, (2, 1)),
            nn.Conv2d(64, _WIDTH, (4, 1), bias=False),
            nn.BatchNorm2d(_WIDTH),
            *(_Block() for _ in range(5)),
            nn.BatchNorm2d(_WIDTH),
            nn.Conv2d(_WIDTH, len(skimmer.ALPHABET), 1),
        )

    def logits(self, ink: Tensor) -> Tensor:
        """Steps×classes, for 1×1×32×W."""
        return self.layers(ink)[0, :, 0].T

    def forward(self, ink: Tensor) -> Tensor:
        return self.logits(ink).softmax(1)


def _allowed(steps: int, classes: list[int], middles: Array) -> Tensor:
    """Steps×classes: 0 where a class may be given, and very low elsewhere."""
    is_near = np.abs(np.arange(steps)[:, None] + 0.5 - middles / skimmer.STEP) < _REACH
    allowed, (step, character) = torch.full((steps, len(_CLASSES)), -40.0), is_near.nonzero()
    allowed[:, 0] = allowed[step, np.array(classes, int)[character]] = 0
    return allowed


def _loss(network: Skimmer, texts: Texts, rng: Generator) -> Tensor:
    """CTC over only those paths that give each character near its middle, where a bar needs it."""
    inks, targets, masks = [], [], []
    while (room := _PIXELS - sum(ink.shape[1] for ink in inks)) > 200:
        ink, text, middles = strips.strip(texts, rng)
        if ink.shape[1] <= room:
            classes = [_CLASSES.get(c, _CLASSES[skimmer.FOREIGN]) for c in text]
            inks.append(ink)
            targets.append(torch.tensor(classes, dtype=torch.long))
            masks.append(_allowed(ink.shape[1] // skimmer.STEP, classes, middles))
    row = torch.from_numpy(np.pad(np.hstack(inks), ((0, 0), (0, room))))
    masked = network.logits(row[None, None]).log_softmax(1)[: sum(map(len, masks))] + torch.cat(
        masks
    )
    steps = list(map(len, masks))
    # PyTorch's gradient is right only for chances that sum to one, so their sum is taken apart.
    paths = pad_sequence(masked.log_softmax(1).split(steps))
    among = nn.functional.ctc_loss(
        paths, torch.cat(targets), steps, list(map(len, targets)), 0, "sum", zero_infinity=True
    )
    return (among - masked.logsumexp(1).sum()) / sum(map(len, targets))


def main() -> None:
    args = fitting.start(__doc__, steps=10_000)
    torch.set_flush_denormal(True)
    network = Skimmer()
    fitting.fit(
        network,
        partial(_loss, network, Texts()),
        checkpoint=args.work / "skimmer.pt",
        steps=args.steps,
        rate=0.015,
        seed=args.seed,
    )
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 1, skimmer.HEIGHT, 64),),
        args.work / "skimmer.onnx",
        input_names=["ink"],
        dynamic_axes={"ink": {3: "width"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main()
