"""Step 4: train the network that takes a second look at each candidate."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from recipes.codes import fitting, lessons
from recipes.codes.networks import Judge
from unsee.arrays import Array
from unsee.filters.codes.pyramid import levelled

_SHARES = {
    "synthetic codes": 15,
    "synthetic on": 7,
    "synthetic off": 7,
    "real codes": 7,
    "real on": 3,
    "real off": 11,
    "clean off": 14,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=16_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(args.seed)
    pools, network = lessons.pools(args.work), Judge()
    print({name: len(pools[name].rows) for name in _SHARES})
    sources = [pools[name] for name, count in _SHARES.items() for _ in range(count)]

    def batch(rng: Generator) -> list[Array]:
        drawn = np.concatenate([pools[name].draw(rng, count) for name, count in _SHARES.items()])
        made = [lessons.lesson(rng, *pool[i]) for pool, i in zip(sources, drawn, strict=True)]
        greys, *rest = zip(*made, strict=True)
        return [drawn, np.stack([levelled(grey) for grey in greys]), *map(np.stack, rest)]

    def loss(
        drawn: Tensor, grey: Tensor, code: Tensor, known: Tensor, truth: Tensor, sure: Tensor
    ) -> Tensor:
        marks, verdict = network((grey[:, None].float() - 128) / 64)
        errors = (verdict.detach().sigmoid() - truth).abs() * sure
        for pool, index, error in zip(sources, drawn.tolist(), errors.tolist(), strict=True):
            pool.errors[index] = 0.4 * pool.errors[index] + 0.6 * error
        outlines = cross_entropy(marks[:, 0], code, weight=known)
        return 3 * outlines + cross_entropy(verdict, truth, weight=sure)

    checkpoint = args.work / "judge.pt"
    fitting.fit(
        network, batch, loss, checkpoint=checkpoint, steps=args.steps, rate=0.015, seed=args.seed
    )


if __name__ == "__main__":
    main()
