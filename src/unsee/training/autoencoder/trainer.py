"""Training the paper's obfuscator on a picture set, and turning it into a filter file."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import nn

import unsee
from unsee.core import filter_file
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.data.contents import Contents
from unsee.data.store import Store
from unsee.nn import devices
from unsee.nn.budget import Budget
from unsee.training import export
from unsee.training.autoencoder import networks
from unsee.training.autoencoder.game import Game
from unsee.training.autoencoder.settings import Settings
from unsee.training.checkpoint import Checkpoint
from unsee.transforms import autoencoder, redrawing

LEAST_PICTURES = 5
_STEPS_A_REPORT = 10


def check_size(settings: Settings) -> None:
    with torch.device("meta"):
        network = networks.obfuscator(settings.size, settings.width)
    if (size := 4 * sum(p.numel() for p in network.parameters())) > filter_file.MOST_BYTES * 0.99:
        raise UnseeError(
            f"this size and width make a filter of {size // 2**20:,} MiB, over the limit of"
            f" {filter_file.MOST_BYTES // 2**20:,}; lower one of them"
        )


def exported(obfuscator: nn.Module, size: int) -> bytes:
    return export.graph(obfuscator, torch.zeros(1, 3, size, size), redrawing.INPUT, {0: "batch"})


def _batches(pictures: int, settings: Settings, done: int) -> Iterator[Array]:
    """Those after the first `done`, the same whether or not the run was resumed."""
    first, skipped = divmod(done, settings.steps_an_epoch(pictures))
    for epoch in count(first):
        order = np.random.default_rng([settings.seed, epoch]).permutation(pictures)
        for start in range(skipped * settings.batch_size, pictures, settings.batch_size):
            yield order[start : start + settings.batch_size]
        skipped = 0


def train(
    contents: Contents, settings: Settings, checkpoint: Path | None, budget: Budget
) -> FilterFile:
    """Go on from the checkpoint, to the last epoch or to the deadline."""
    deadline, device, progress = budget.deadline, budget.device, budget.progress
    places = contents.to_train_on(LEAST_PICTURES)
    labels, per_epoch = contents.labels[places], settings.steps_an_epoch(len(places))
    run = {**asdict(settings), "pictures": contents.digest(places)}
    steps = run.pop("epochs") * per_epoch  # a run may be resumed with more of them
    game = Game(settings, float(labels.mean()), device)
    saver = Checkpoint(checkpoint, run, [game.obfuscator, game.attacker, *game.optimisers])
    first = step = saver.restore()

    with Store() as store:
        store.extend(contents.shrunk(places, redrawing.shrunk, settings.size, progress))
        started, batches, recent = time.monotonic(), _batches(len(places), settings, step), []
        task = f"Training, resumed at step {step}" if step else "Training"
        while step < steps and (step == first or time.monotonic() < deadline):
            batch, step = next(batches), step + 1
            pictures = devices.tensor(store.batch(batch), device)
            recent.append(game.play(pictures, torch.from_numpy(labels[batch]).to(device)))
            if len(recent) == _STEPS_A_REPORT or step in (first + 1, steps):
                accuracy, distance = torch.stack(recent).mean(0).tolist()
                if np.isnan(distance):
                    raise UnseeError("the training diverged; lower the learning rate")
                spent = (time.monotonic() - started) / max(deadline - started, 1e-9)
                state = f"its own attacker {accuracy:.0%}, L1 {distance / 2:.3f}"
                progress(
                    f"{task}: epoch {step / per_epoch:.1f}, {state}",
                    min(max(step / steps, spent), 1),
                )
                saver.save_if_due(step)
                recent.clear()
    if step < steps:
        saver.save(step)

    public, private = np.bincount(labels).tolist()
    training = {
        **run,
        "epochs": round(step / per_epoch, 3),
        "is_finished": step >= steps,
        "private_pictures": private,
        "public_pictures": public,
        "unsee": unsee.__version__,
    }
    graphs = {autoencoder.GRAPH: exported(game.obfuscator, settings.size)}
    return FilterFile(autoencoder.METHOD, {"size": training.pop("size")}, training, graphs)
