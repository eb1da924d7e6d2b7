"""The training loop, which resumes from its checkpoint, and the export."""

import argparse
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnx import numpy_helper
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from recipes.street.sources import Photo
from unsee.core.arrays import Array
from unsee.nn import devices
from unsee.training import export

Example = Sequence[Array | float]
Maker = Callable[[Generator, Photo], Iterable[Example]]
_SHUFFLED = 2000  # examples


def start(description: str | None, *, steps: int, batch: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("target", type=Path, help="the ONNX file to write")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--minutes", type=float, default=math.inf, help="end by then")
    parser.add_argument("--workers", type=int, default=0, help="processes that make examples")
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return parser.parse_args()


@dataclass
class _Examples(IterableDataset):
    """A photo gives several, since decoding is slow. They wait in a pool, which mixes them."""

    make: Maker
    photos: list[Photo]
    seed: int

    def __iter__(self) -> Iterator[Example]:
        worker, count = (own.id, own.num_workers) if (own := get_worker_info()) else (0, 1)
        rng, photos = np.random.default_rng([self.seed, worker]), self.photos[worker::count]
        pool: list[Example] = []
        while True:
            for index in rng.permutation(len(photos)):
                pool += self.make(rng, photos[index])
                while len(pool) > _SHUFFLED / count:
                    yield [np.array(part) for part in pool.pop(rng.integers(len(pool)))]


def stepping(optimiser: torch.optim.Optimizer) -> Callable[[float], None]:
    """A step at a share of each group's full rate."""
    rates = [group["lr"] for group in optimiser.param_groups]

    def step(share: float) -> None:
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * share
        optimiser.step()

    return step


def fit(
    network: nn.Module,
    step: Callable[[float], None],
    loss: Callable[..., Tensor],
    make: Maker,
    photos: list[Photo],
    args: argparse.Namespace,
    name: str,
) -> None:
    """`loss` is given a tensor for each part of the examples. The rate falls in a line to zero."""
    checkpoint, done = args.work / f"{name}.pt", 0
    if checkpoint.exists():
        weights, done = torch.load(checkpoint, "cpu", weights_only=True)
        network.load_state_dict(weights)
    batches = iter(DataLoader(_Examples(make, photos, done), args.batch, num_workers=args.workers))
    network.to(device := devices.chosen(None), memory_format=torch.channels_last).train()
    started, losses, share = time.monotonic(), [], done / max(args.steps, 1)
    for number in range(done + 1, args.steps + 1):
        value = loss(*(part.to(device) for part in next(batches)))
        network.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        step(min((number - done) / 50, 1) * (1 - share))
        losses.append(value.item())
        minutes = (time.monotonic() - started) / 60
        share = max(number / args.steps, minutes / args.minutes)
        if number % 100 == 0 or share >= 1:
            torch.save((network.state_dict(), number), partial := checkpoint.with_suffix(".part"))
            partial.replace(checkpoint)
            print(f"step {number}: loss {np.mean(losses):.4f}, {minutes:.1f} min", flush=True)
            losses.clear()
        if share >= 1:
            return


def save(network: nn.Module, example: Tensor, name: str, free: dict[int, str], file: Path) -> None:
    """The weights are stored in 16 bits, and ONNX Runtime widens them as it loads the graph."""
    model = onnx.load_from_string(export.graph(network, example, name, free))
    for tensor in model.graph.initializer:
        if (values := numpy_helper.to_array(tensor)).dtype == np.float32 and values.ndim > 1:
            wide, narrow = tensor.name, f"{tensor.name}.16"
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), narrow))
            cast = onnx.helper.make_node("Cast", [narrow], [wide], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.save(model, file)
