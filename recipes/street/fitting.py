"""The training loop, which resumes from its checkpoint, and the export."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnx import numpy_helper
from torch import Tensor, nn

from recipes.street.sources import Photo
from unsee.core.arrays import Array
from unsee.training import export

Example = Sequence[Array | float]
Maker = Callable[[Generator, Photo], Iterable[Example]]
_SHUFFLED = 2000  # examples


def start(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("target", type=Path, help="the ONNX file to write")
    parser.add_argument("--steps", type=int, default=steps)
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return parser.parse_args()


def _examples(make: Maker, photos: list[Photo], rng: Generator) -> Iterator[Example]:
    """A photo gives several, since decoding is slow. They wait in a pool, which mixes them."""
    pool: list[Example] = []
    while True:
        for index in rng.permutation(len(photos)):
            pool += make(rng, photos[index])
            while len(pool) > _SHUFFLED:
                yield pool.pop(rng.integers(len(pool)))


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
    *,
    batch: int,
    steps: int,
    checkpoint: Path,
) -> None:
    """`loss` is given a tensor for each part of the examples. The rate falls in a line to zero."""
    done = 0
    if checkpoint.exists():
        weights, done = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
    network.to(memory_format=torch.channels_last).train()
    examples = _examples(make, photos, np.random.default_rng(done))
    started, losses = time.monotonic(), []
    for number in range(done + 1, steps + 1):
        parts = zip(*(next(examples) for _ in range(batch)), strict=True)
        value = loss(*(torch.from_numpy(np.stack(part)) for part in parts))
        network.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        step(min((number - done) / 50, 1) * (1 - (number - 1) / steps))
        losses.append(value.item())
        if number % 100 == 0 or number == steps:
            torch.save((network.state_dict(), number), partial := checkpoint.with_suffix(".part"))
            partial.replace(checkpoint)
            minutes = (time.monotonic() - started) / 60
            print(f"step {number}: loss {np.mean(losses):.4f}, {minutes:.1f} min", flush=True)
            losses.clear()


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
