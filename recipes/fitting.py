"""Training a small network on examples that are drawn beforehand, on all cores."""

import argparse
import multiprocessing
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from unsee.core.arrays import Array
from unsee.nn import devices
from unsee.nn.fitting import Effort, fit

Maker = Callable[[Array, np.random.Generator], Array]
"""From a photo to some examples."""
_PER_PHOTO = 10


def arguments(description: str | None, examples: int, steps: int, batch: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("photos", type=Path, help="a folder of photos, such as scenes/train")
    parser.add_argument("target", type=Path, help="the ONNX file to write")
    for name, default in (("--examples", examples), ("--steps", steps), ("--batch", batch)):
        parser.add_argument(name, type=int, default=default)
    return parser.parse_args()


@cache
def _photos(folder: Path) -> list[Path]:
    return sorted(folder.iterdir())


def _some(make: Maker, folder: Path, number: int) -> Array:
    cv2.setNumThreads(0)
    path, rng = _photos(folder)[number % len(_photos(folder))], np.random.default_rng(number)
    photo = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
    return np.concatenate([make(photo, rng) for _ in range(_PER_PHOTO)])


def train(
    network: nn.Module,
    make: Maker,
    loss: Callable[[nn.Module, Tensor], Tensor],
    given: argparse.Namespace,
) -> None:
    """Examples are N×S×S×C, and are shown in every turn and mirror image."""
    with multiprocessing.Pool() as pool:  # before CUDA starts, which a forked process cannot share
        parts = pool.map(partial(_some, make, given.photos), range(given.examples // _PER_PHOTO), 8)
    device = devices.chosen(None)
    examples = torch.cat([torch.from_numpy(part).to(device) for part in parts])
    del parts

    def losses() -> Iterator[Tensor]:
        recent = 0.0
        for step in range(1, given.steps + 1):
            batch = examples[torch.randint(len(examples), (given.batch,))]
            batch = (batch.flip(1) if step % 2 else batch).rot90(step // 2 % 4, (1, 2))
            yield (value := loss(network, batch.contiguous()))
            recent += value.item() / 250
            if step % 250 == 0:
                print(f"step {step}: {recent:.4f}", flush=True)
                recent = 0

    fit(network, losses(), given.steps, Effort(device, 0, lambda share: None))
