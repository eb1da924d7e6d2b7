"""From a picture set and a goal to a channel's filter file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

import unsee
from unsee.audit import evaluation, sample
from unsee.audit.subjects import subjects
from unsee.core.arrays import Array
from unsee.core.filter_file import FilterFile
from unsee.data.contents import Contents
from unsee.data.rows import Side
from unsee.data.store import Store
from unsee.nn.budget import Budget
from unsee.pipeline.redactor import Redactor
from unsee.training import export
from unsee.training.channel import groundwork as groundworks
from unsee.training.channel import maker as makers
from unsee.training.channel import record, utilities
from unsee.training.channel.generator import Decoder, Encoder, Generator
from unsee.training.channel.groundwork import Examples, Groundwork
from unsee.training.channel.maker import Maker
from unsee.training.channel.settings import Goal, Settings, check_useful
from unsee.training.checkpoint import Shelf
from unsee.transforms import channel, redrawing

LEAST_PICTURES = 10
_MOST_PICTURES = 100_000
_HELD = 0.3
_TRIES, _CLOSE = 5, 1.25  # in the search for an ε: at most so many, or to within this ratio


def planned(goal: Goal) -> float:
    return makers.PLANNED if goal.epsilon is None else _TRIES * (makers.PLANNED + makers.PLAYING)


class Division:
    """The pictures that make the filter, those that attackers learn from, and those that score it.

    The last two are the attack split, if there is one. The test split is never used.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents, making = contents, contents.on(Side.TRAIN)
        if not len(trial := contents.on(Side.ATTACK)):
            making, trial = contents.parted(making, _HELD)
        contents.check_enough(making, LEAST_PICTURES, "to train on")
        for half in contents.parted(making := making[:_MOST_PICTURES], 0.5):
            contents.check_enough(half, LEAST_PICTURES // 3, "in one half of those to train on")
        self.making, (self.practice, self.scoring) = making, contents.parted(trial, _HELD)
        contents.check_enough(self.practice, 7, "for the attackers that measure its leak")
        contents.check_enough(self.scoring, 3, "to measure its leak on")


class Workshop:
    """Makes any number of channels for one secret."""

    def __init__(self, division: Division, groundwork: Groundwork, shelf: Shelf) -> None:
        self._division, self._groundwork, self._shelf = division, groundwork, shelf

    @cached_property
    def _practice(self) -> tuple[Examples, Examples]:
        learning, scoring = self._division.contents.parted(self._division.practice, _HELD)
        return self._groundwork.others(learning), self._groundwork.others(scoring)

    def _searched(self, maker: Maker, epsilon: float, budget: Budget) -> tuple[Generator, float]:
        """Of about the least MSE at which a fresh attacker finds no more than ε."""
        counts = np.bincount(self._division.contents.labels[self._division.scoring])
        # The last measurement has an error of its own, and takes the worst of several pairs.
        error = (1 / np.sort(counts)[:2]).sum() ** 0.5 / 2
        aim = epsilon - min(error * (len(counts) - 1) ** 0.5, epsilon / 2)
        least, most = maker.least_mse, min(1.2 * self._groundwork.variance, 1)
        leaky, safe, mse = 0.0, math.inf, max(most / 10, least)
        tried = {}
        for _ in range(_TRIES):
            tried[mse] = maker.made(Goal(max_mse=mse))
            is_safe = maker.leak(tried[mse][0], *self._practice) <= aim
            leaky, safe = (leaky, mse) if is_safe else (mse, safe)
            if budget.is_behind or safe <= _CLOSE * max(leaky, least) or leaky >= most:
                break
            between = (leaky * safe) ** 0.5 if leaky else safe / 2
            mse = max(between, least) if safe < math.inf else min(2 * leaky, most)
        return tried[safe if safe < math.inf else leaky]

    def _graphs(self, generator: Generator) -> dict[str, bytes]:
        groundwork, features = self._groundwork, generator.features
        basis, free = groundwork.basis.leading(features.count), {0: "batch"}
        encoder = Encoder(basis, groundwork.reader, generator)
        told = {"secret": torch.eye(features.values)[:1]} if features.aware else {}
        picture, code = torch.zeros(1, *basis.mean.shape), torch.zeros(1, features.count)
        return {
            channel.ENCODER: export.graph(encoder, picture, redrawing.INPUT, free, **told),
            channel.DECODER: export.graph(Decoder(basis, generator), code, "code", free),
        }

    def clear(self) -> None:
        """Keep only the groundwork in the checkpoint."""
        self._shelf.forget(makers.SHELVED)

    def trained(self, settings: Settings, budget: Budget) -> FilterFile:
        """Its leak is still to be measured."""
        groundwork, contents, goal = self._groundwork, self._division.contents, settings.goal
        maker = Maker(groundwork, settings, self._shelf, budget)
        generator, weight = (
            maker.made(goal)
            if goal.epsilon is None
            else self._searched(maker, goal.epsilon, budget)
        )
        values = ("0", "1") if contents.knows_private else contents.classes
        counts: Array = np.bincount(groundwork.labels)
        stated = {
            "size": groundwork.size,
            "values": values,
            "aware": settings.aware,
            "radius": 1.1 * generator.codes(groundwork.some(4096)).norm(dim=1).max().item(),
            "warnings": ["Its leak has not been measured."],
        }
        training = {
            "goal": asdict(settings.goal),
            "utility": Path(settings.utility).name,
            "lambda": weight,
            "mse": maker.mse(generator),
            "components": generator.features.count,
            "rounds": len(generator.moves),
            "secret": contents.secret_column,
            "pictures": contents.digest(contents.on(Side.TRAIN)),
            "pictures_of_each_value": counts.tolist(),
            "seed": budget.seed,
            "unsee": unsee.__version__,
        }
        budget.progress("Writing the filter", 0)
        return FilterFile(channel.METHOD, stated, training, self._graphs(generator))


@contextmanager
def workshop(
    division: Division, size: int | None, checkpoint: Path | None, budget: Budget
) -> Iterator[Workshop]:
    """What is saved in the checkpoint serves any goal."""
    contents, making = division.contents, division.making
    size = size or contents.working_size()
    run = {"pictures": contents.digest(making), "size": size, "seed": budget.seed}
    shelf = Shelf(checkpoint, {"method": channel.METHOD, **run})
    budget.planned += groundworks.PLANNED
    with Store() as pictures:
        yield Workshop(division, Groundwork(contents, making, size, pictures, shelf, budget), shelf)


def train(
    contents: Contents,
    settings: Settings,
    size: int | None,
    checkpoint: Path | None,
    budget: Budget,
) -> FilterFile:
    """One channel, with the leak that fresh attackers then measure."""
    size = size or contents.working_size()
    check_useful(settings.utility, contents.useful_column)
    utilities.check(settings.utility, size, budget.device)
    division = Division(contents)
    held = sample.drawn(contents.resplit(division.practice, division.scoring), {})
    budget.planned = planned(settings.goal) + evaluation.PLANNED
    with workshop(division, size, checkpoint, budget) as opened:
        file = opened.trained(settings, budget)
    subject = subjects.ours(Redactor.of_file(file, channel.METHOD), budget.seed)
    return record.with_leak(file, evaluation.measured(held, subject, size, budget))
