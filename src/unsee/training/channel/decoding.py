"""Making a channel's decoder, as large and as sharp as its pictures and its MSE allow."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unsee.data.store import Store
from unsee.nn import devices
from unsee.nn.adversarial import Refiner
from unsee.nn.budget import Budget
from unsee.training.channel import drawing
from unsee.training.channel.generator import Decoder, Generator
from unsee.training.channel.representation import Representation
from unsee.training.checkpoint import StageCache
from unsee.transforms.channel import MOST_DRAWN
from unsee.transforms.redrawing import shrunk

PLANNED = 4
LEAST_PICTURES = 1000
"""With fewer, a GAN would learn them by heart, and might draw them for anyone."""
_EPOCHS, _MOST_PIXELS = 16, 2**30
_STRENGTHS = np.linspace(1, 0, 21)


def is_sharp(pictures: int) -> bool:
    return pictures >= LEAST_PICTURES


def _side(representation: Representation) -> int:
    """Three in four of the training pictures are at least as large."""
    sizes = representation.contents.sizes[representation.sources]
    most = int(min(np.quantile(sizes.prod(1, float), 0.25) ** 0.5, MOST_DRAWN)) // 8 * 8
    return most if most >= 1.25 * representation.size else representation.size


@contextmanager
def _originals(representation: Representation, side: int, budget: Budget) -> Iterator[Store]:
    """The first of the representation's pictures, or all."""
    if side == representation.size:
        yield representation.pictures
        return
    with Store() as store:
        sources = representation.sources[: _MOST_PIXELS // side**2]
        store.extend(representation.contents.shrunk(sources, shrunk, side, budget.progress))
        yield store


def _refiner(
    representation: Representation, generator: Generator, plain: Decoder, budget: Budget
) -> dict[str, Tensor]:
    with _originals(representation, plain.side, budget) as store:
        examples = representation.examples[representation.examples.places < len(store)]
        codes, effort = generator.codes(examples), budget.effort("Learning to draw", PLANNED)
        rng, noise = np.random.default_rng(effort.seed), torch.Generator().manual_seed(effort.seed)

        def pairs() -> tuple[Tensor, Tensor]:
            rows = rng.integers(len(codes), size=drawing.BATCH)
            pictures, is_mirrored = store.batch(examples.places[rows]), examples.is_mirrored[rows]
            pictures[is_mirrored] = pictures[is_mirrored, :, ::-1]
            smooth = plain(_noisy(codes[rows], noise)).contiguous(memory_format=torch.channels_last)
            return smooth, devices.tensor(pictures, effort.device)

        steps = min(_EPOCHS * len(codes) // drawing.BATCH, drawing.STEPS)
        return drawing.trained(pairs, plain.side, representation.size, steps, effort).state_dict()


def _noisy(codes: Tensor, noise: torch.Generator) -> Tensor:
    return codes + torch.randn(codes.shape, generator=noise).to(codes)


@torch.no_grad()
def _errors(representation: Representation, generator: Generator, decoder: Decoder) -> list[float]:
    """The MSE at the channel's own size, at each of the strengths."""
    assert decoder.refiner is not None
    some, totals = representation.some(2048), np.zeros(len(_STRENGTHS))
    codes = _noisy(generator.codes(some), torch.Generator().manual_seed(0))
    for rows in np.array_split(np.arange(len(codes)), len(codes) // 32 + 1):
        smooth, true = decoder.smooth(codes[rows]), 2 * representation.originals(some[rows]) - 1
        change = decoder.refiner(smooth)
        for index, strength in enumerate(_STRENGTHS):
            drawn = (smooth + strength * change).clamp(-1, 1)
            small = functional.adaptive_avg_pool2d(drawn, representation.size)
            totals[index] += functional.mse_loss(small, true).item() / 4 * len(rows)
    return (totals / len(codes)).tolist()  # type: ignore[no-any-return]


def sharpened(
    representation: Representation,
    generator: Generator,
    most: float | None,
    cache: StageCache,
    stage: str,
    budget: Budget,
) -> tuple[Decoder, float]:
    """A decoder with a refiner, and its MSE. The refiner is toned down to keep that to `most`."""
    basis = representation.basis.leading(generator.features.count)
    decoder = Decoder(basis, generator, _side(representation))
    refiner = Refiner(decoder.side).to(representation.device).eval().requires_grad_(False)
    refiner.load_state_dict(
        cache.kept(stage, lambda: _refiner(representation, generator, decoder, budget))
    )
    decoder.refiner = refiner
    errors = _errors(representation, generator, decoder)
    most = max(most or drawing.COST * errors[-1], min(errors))
    chosen = next(index for index, error in enumerate(errors) if error <= most)
    decoder.strength = float(_STRENGTHS[chosen])
    return decoder, errors[chosen]
