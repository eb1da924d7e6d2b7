"""Attacks on where the secret was. Each attacker is told the size of its box."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.audit.attacks.templates import Box, is_hit
from unsee.audit.evidence import Evidence
from unsee.audit.reporting.findings import Place, Rate
from unsee.audit.sample import LEAST_TRAINING, Sample
from unsee.core.arrays import Array
from unsee.data.boxes import bounds
from unsee.data.store import Store
from unsee.nn import classifiers, devices
from unsee.nn.architectures import Mapper
from unsee.nn.fitting import Effort, fit

_BITS = 4  # of a fraction of a pixel, when an outline is drawn


def can_learn(sample: Sample) -> bool:
    return len(sample.boxed(sample.split.training)) >= LEAST_TRAINING


def _scale(sample: Sample, pictures: Store, place: int) -> Array:
    """From the original's x and y to the stored output's."""
    scale: Array = pictures[place].shape[1::-1] / sample.sizes[place]
    return scale


def _masks(sample: Sample, pictures: Store, places: Array) -> Array:
    masks = np.zeros((len(places), *pictures.shape[:2]), np.uint8)
    for mask, place in zip(masks, places.tolist(), strict=True):
        for outline in sample.boxes.get(place, []):
            points = ((outline + 0.5) * _scale(sample, pictures, place) - 0.5) * 2**_BITS
            cv2.fillPoly(mask, [points.clip(-(2**24), 2**24).astype(np.int32)], [1], shift=_BITS)
    return masks


def localiser(sample: Sample, pictures: Store, effort: Effort) -> nn.Module:
    """It learns from the outputs whose boxes are known, and from those with no secret."""
    training = sample.split.training
    known = np.union1d(sample.boxed(training), training[~sample.has_secret[training]])
    split, rng = replace(sample.split, training=known), np.random.default_rng(effort.seed)
    size, steps = classifiers.schedule(pictures, split)
    with devices.seeded(effort.seed):
        network = Mapper(classifiers.side_of(pictures), effort.width)

    def losses() -> Iterator[Tensor]:
        for places in classifiers.batches(split, size, rng):
            logits = network(devices.tensor(pictures.batch(places), effort.device))
            truth = torch.from_numpy(_masks(sample, pictures, places)).to(logits)
            rarity = (truth.mean() + 1e-4).rsqrt()
            yield functional.binary_cross_entropy_with_logits(logits, truth, pos_weight=rarity)

    fit(network, losses(), steps, effort)
    return network


def maps(network: nn.Module, pictures: Store, places: Array) -> Iterator[Array]:
    return (one for batch in classifiers.answers(network, pictures, places) for one in batch)


def _is_localised(logits: Array, truth: Box, scale: Array) -> bool:
    width, height = (max(round((truth[i + 2] - truth[i]) * scale[i]), 1) for i in (0, 1))
    chances = np.tanh(logits / 2)
    sums = cv2.matchTemplate(chances, np.ones_like(chances[:height, :width]), cv2.TM_CCORR)
    left, top = cv2.minMaxLoc(sums)[3]
    return is_hit(truth, left / scale[0], top / scale[1])


def attacked(
    sample: Sample, evidence: Evidence, network: nn.Module | None, seed: int
) -> Place | None:
    if not (places := sample.boxed(sample.test)):
        return None
    pictures, sizes = evidence.outputs.pictures, sample.sizes[places]
    boxes = [bounds(sample.boxes[place][0], sample.sizes[place]) for place in places]
    starts, ends = np.hsplit(np.array(boxes), 2)
    room = sizes - (ends - starts)

    def rate(corners: Array) -> Rate:
        return Rate.of([is_hit(box, *corner) for box, corner in zip(boxes, corners, strict=True)])

    learned = None
    if network is not None:
        found = zip(maps(network, pictures, np.array(places)), boxes, places, strict=True)
        learned = Rate.of(
            [_is_localised(m, box, _scale(sample, pictures, p)) for m, box, p in found]
        )
    return Place(
        template_matching=Rate.of([evidence.checks[place].is_template_found for place in places]),
        localiser=learned,
        random_box=rate(np.random.default_rng(seed).integers(room + 1)),
        usual_place=rate(np.roll(starts / room.clip(1), 1, axis=0) * room),
    )
