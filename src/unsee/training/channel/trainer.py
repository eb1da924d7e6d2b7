"""From a picture set and a goal to a channel's filter file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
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
from unsee.pipeline.faces import aligner
from unsee.pipeline.redactor import Redactor
from unsee.training import export
from unsee.training.channel import aligning, decoding, faces, record, utilities
from unsee.training.channel import representation as representations
from unsee.training.channel import solver as solvers
from unsee.training.channel.generator import Decoder, Encoder, Generator
from unsee.training.channel.proof import Proof
from unsee.training.channel.representation import Examples, Representation
from unsee.training.channel.settings import Goal, Settings, check_useful
from unsee.training.channel.solver import Solver
from unsee.training.checkpoint import StageCache
from unsee.transforms import channel, redrawing

LEAST_PICTURES = 10
_MOST_PICTURES = 100_000
_HELD = 0.3
_SPENT = 0.99  # of the MSE that is allowed, since other pictures will differ a little
_TRIES, _CLOSE = 5, 1.25  # in the search for an ε: at most so many, or to within this ratio


def planned(goal: Goal, pictures: int) -> float:
    solving = solvers.SOLVING if goal.prove else solvers.PLANNED
    solving = solving if goal.epsilon is None else _TRIES * (solvers.PLANNED + solvers.PLAYING)
    return solving + decoding.PLANNED * decoding.is_sharp(pictures)


class Partition:
    """The pictures that make the filter, those that attackers learn from, and those that score it.

    The last two are the attack split, if there is one. The test split is never used.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents, training = contents, contents.on(Side.TRAIN)
        if not len(held := contents.on(Side.ATTACK)):
            training, held = contents.parted(training, _HELD)
        contents.check_enough(training, LEAST_PICTURES, "to train on")
        for half in contents.parted(training := training[:_MOST_PICTURES], 0.5):
            contents.check_enough(half, LEAST_PICTURES // 3, "in one half of those to train on")
        self.training, (self.attack, self.scoring) = training, contents.parted(held, _HELD)
        contents.check_enough(self.attack, 7, "for the attackers that measure its leak")
        contents.check_enough(self.scoring, 3, "to measure its leak on")
        self._held = held

    def proof(self, goal: Goal, seed: int) -> Proof | None:
        """If the goal asks for one. All the pictures that do not make the filter certify it."""
        return Proof(self.contents, self._held, goal.prove, seed) if goal.prove else None


class Trainer:
    """Makes any number of channels for one secret."""

    def __init__(
        self, partition: Partition, representation: Representation, cache: StageCache
    ) -> None:
        self._partition, self._representation, self._cache = partition, representation, cache
        self.pictures = len(partition.training)
        self._is_sharp = decoding.is_sharp(self.pictures)

    @cached_property
    def _attack_examples(self) -> tuple[Examples, Examples]:
        learning, scoring = self._partition.contents.parted(self._partition.attack, _HELD)
        return self._representation.others(learning), self._representation.others(scoring)

    def _searched(self, solver: Solver, epsilon: float, budget: Budget) -> tuple[Generator, float]:
        """Of about the least MSE at which a fresh attacker finds no more than ε."""
        counts = np.bincount(self._partition.contents.labels[self._partition.scoring])
        # The last measurement has an error of its own, and takes the worst of several pairs.
        error = (1 / np.sort(counts)[:2]).sum() ** 0.5 / 2
        aim = epsilon - min(error * (len(counts) - 1) ** 0.5, epsilon / 2)
        least, most = solver.least_mse, min(1.2 * self._representation.variance, 1)
        leaky, safe, mse = 0.0, math.inf, max(most / 10, least)
        tried = {}
        for _ in range(_TRIES):
            tried[mse] = solver.made(Goal(max_mse=mse))
            is_safe = solver.leak(tried[mse][0], *self._attack_examples) <= aim
            leaky, safe = (leaky, mse) if is_safe else (mse, safe)
            if budget.is_behind or safe <= _CLOSE * max(leaky, least) or leaky >= most:
                break
            between = (leaky * safe) ** 0.5 if leaky else safe / 2
            mse = max(between, least) if safe < math.inf else min(2 * leaky, most)
        return tried[safe if safe < math.inf else leaky]

    def _decoder(
        self, generator: Generator, solver: Solver, settings: Settings, budget: Budget
    ) -> tuple[Decoder, float]:
        """And its MSE."""
        representation, most = self._representation, settings.goal.max_mse
        if not self._is_sharp:
            basis = representation.basis.leading(generator.features.count)
            return Decoder(basis, generator, representation.size), solver.mse(generator)
        budget.restart(stage=20)
        # The rounds that there was time for may differ between two runs.
        stage = f"{solvers.STAGE_PREFIX} refiner {settings!r} {solver.mse(generator):.6f}"
        most = most and _SPENT * most
        return decoding.sharpened(representation, generator, most, self._cache, stage, budget)

    def _graphs(self, generator: Generator, decoder: Decoder) -> dict[str, bytes]:
        representation, features = self._representation, generator.features
        basis, free = representation.basis.leading(features.count), {0: "batch"}
        encoder = Encoder(basis, representation.classifier, generator)
        told = {"secret": torch.eye(features.values)[:1]} if features.aware else {}
        picture, code = torch.zeros(1, *basis.mean.shape), torch.zeros(1, features.count)
        return {
            channel.ENCODER: export.graph(encoder, picture, redrawing.INPUT, free, **told),
            channel.DECODER: export.graph(decoder, code, "code", free),
        }

    def clear(self) -> None:
        """Keep only the representation in the checkpoint."""
        self._cache.forget(solvers.STAGE_PREFIX)

    def trained(self, settings: Settings, budget: Budget) -> FilterFile:
        """Its leak is still to be measured."""
        representation, contents, goal = (
            self._representation,
            self._partition.contents,
            settings.goal,
        )
        if goal.prove and settings.utility == "likeness":  # so short a code keeps none anyway
            settings = replace(settings, utility="l2")
        solver = Solver(representation, settings, self._cache, budget)
        if proof := self._partition.proof(goal, budget.seed):
            generator, weight = solver.provable(goal, proof)
        elif goal.epsilon is None:
            generator, weight = solver.made(goal)
        else:
            generator, weight = self._searched(solver, goal.epsilon, budget)
        decoder, mse = self._decoder(generator, solver, settings, budget)
        values = ("0", "1") if contents.knows_private else contents.classes
        counts: Array = np.bincount(representation.labels)
        stated = {
            "size": representation.size,
            "drawn_size": decoder.side,
            "values": values,
            "aware": settings.aware,
            "radius": 1.1 * generator.codes(representation.some(4096)).norm(dim=1).max().item(),
            "warnings": ["Its leak has not been measured."],
        }
        facts = {
            "goal": asdict(settings.goal),
            "utility": Path(settings.utility).name,
            "lambda": weight,
            "mse": mse,
            "components": generator.features.count,
            "rounds": len(generator.moves),
            "secret": contents.secret_column,
            "pictures": contents.digest(contents.on(Side.TRAIN)),
            "pictures_of_each_value": counts.tolist(),
            "seed": budget.seed,
            "unsee": unsee.__version__,
        }
        budget.progress("Writing the filter", 0)
        file = FilterFile(channel.METHOD, stated, facts, self._graphs(generator, decoder))
        if proof:
            certificate = proof.certified(channel.Channel.of(file, channel.METHOD), budget.progress)
            return replace(file, training=facts | {"certificate": certificate})
        return file


@contextmanager
def opened(
    partition: Partition, size: int | None, checkpoint: Path | None, budget: Budget
) -> Iterator[Trainer]:
    """What is saved in the checkpoint serves any goal."""
    contents, training = partition.contents, partition.training
    size = size or contents.working_size()
    run = {"pictures": contents.digest(training), "size": size, "seed": budget.seed}
    cache = StageCache(checkpoint, {"method": channel.METHOD, **run})
    budget.planned += representations.PLANNED
    with Store() as pictures:
        yield Trainer(
            partition, Representation(contents, training, size, pictures, cache, budget), cache
        )


def _measured(
    contents: Contents,
    settings: Settings,
    size: int | None,
    checkpoint: Path | None,
    budget: Budget,
) -> FilterFile:
    size = size or contents.working_size()
    partition = Partition(contents)
    partition.proof(settings.goal, budget.seed)  # so that too few pictures are refused at once
    held = sample.drawn(contents.resplit(partition.attack, partition.scoring), {})
    budget.planned = planned(settings.goal, len(partition.training)) + evaluation.PLANNED
    with opened(partition, size, checkpoint, budget) as trainer:
        file = trainer.trained(settings, budget)
    subject = subjects.ours(Redactor.of_file(file, channel.METHOD), budget.seed)
    return record.with_leak(file, evaluation.measured(held, subject, size, budget))


def train(
    contents: Contents,
    settings: Settings,
    size: int | None,
    checkpoint: Path | None,
    budget: Budget,
) -> FilterFile:
    """One channel, with the leak that fresh attackers then measure."""
    check_useful(settings.utility, contents.useful_column)
    utilities.check(settings.utility, size or contents.working_size(), budget.device)
    if not settings.on_faces:
        return _measured(contents, settings, size, checkpoint, budget)
    budget.planned = aligning.PLANNED + representations.PLANNED
    budget.planned += planned(settings.goal, len(contents.on(Side.TRAIN)))
    with faces.cropped(contents, budget) as crops:
        file = _measured(crops.contents, settings, size, checkpoint, budget)
    facts = {"pictures": contents.digest(contents.on(Side.TRAIN)), "without_a_face": crops.left_out}
    return FilterFile(
        file.method,
        file.settings | {"on": channel.FACES},
        file.training | facts,
        file.graphs | {aligner.GRAPH: crops.aligner},
    )
