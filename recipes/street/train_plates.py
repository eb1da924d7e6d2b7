"""Step 3: train the network that tells a plate from the proposer's other candidates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from recipes.codes import crops
from recipes.codes.camera import log_uniform
from recipes.street import fitting, mobilenet, panels, plates, sources, views
from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.core.networks import Network
from unsee.core.pyramid import Pyramid
from unsee.detectors.plates.detector import SIDE, window
from unsee.detectors.proposals import Candidate, propose

_loaded = cache(Network)  # in each worker, since a session does not survive a fork


def _is_free(street: plates.Street, outline: Array) -> bool:
    x, y = np.clip(outline.mean(axis=0), 0, np.subtract(street.unsure.shape[::-1], 1)).astype(int)
    near = (polygons.shared_area(outline, polygons.scaled(one, 1.2)) for one in street.plates)
    return not street.unsure[y, x] and not any(near)


def _example(
    rng: Generator, street: plates.Street, pyramid: Pyramid, outline: Array, is_plate: bool
) -> fitting.Example:
    framed = window(outline)
    side = framed.width * np.exp(rng.normal(0, 0.25))
    x, y = rng.normal(0, 0.04 * side, 2)
    stretch = np.exp(rng.normal(0, 0.1))
    framed = replace(framed, x=framed.x + x, y=framed.y + y, angle=views.tilt(rng))
    rgb, matrix = views.cut(pyramid, replace(framed, width=side * stretch, height=side), SIDE)
    marks = np.zeros((SIDE, SIDE), np.float32)
    for plate in street.plates:
        crops.draw(marks, crops.moved(plate, matrix), 1)
    known = 1 - views.warped(street.unsure, matrix / 2, SIDE // 2).astype(np.float32)
    scale = log_uniform(rng, 0.33, 1) if rng.random() < 0.35 and side > 0.7 * SIDE else 1
    marks = cv2.resize(marks, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    layers = views.mirrored(rng, views.photographed(rng, rgb, scale), marks, known)
    return *layers, np.float32(is_plate)


class _Examples:
    def __init__(self, work: Path, proposer: Path) -> None:
        self._work, self._proposer = work, proposer
        self._mistakes: dict[Path, list[Candidate]] = {}

    def _mistaken(self, rng: Generator, street: plates.Street, path: Path) -> list[Array]:
        if path not in self._mistakes:
            grey = Pyramid(cv2.cvtColor(street.rgb, cv2.COLOR_RGB2GRAY))
            found = propose(_loaded(self._proposer), grey, 0.2)
            self._mistakes[path] = [one for one in found if _is_free(street, one.outline)]
        found = self._mistakes[path]
        ranked = sorted(found, key=lambda one: -(one.score**2) * rng.random())
        return [one.outline for one in ranked[: 3 if street.plates else 4]]

    def __call__(self, rng: Generator, photo: sources.Photo) -> Iterator[fitting.Example]:
        street = plates.street(rng, self._work, photo)
        others = self._mistaken(rng, street, photo.path)
        corner = rng.uniform(0.05, 0.75, 2) * street.rgb.shape[1::-1]
        box = np.hstack([corner, corner + np.multiply(log_uniform(rng, 25, 110), (1, 0.1))])
        if not street.plates and rng.random() < 0.4 and _is_free(street, plates.corners(box)):
            others.append(plates.corners(panels.pasted(rng, street.rgb, panels.sign(rng), box)))
        pyramid = Pyramid(street.rgb)
        for outline in others:
            yield _example(rng, street, pyramid, outline, is_plate=False)
        if large := [plate for plate in street.plates if np.ptp(plate, axis=0).max() >= 14]:
            for index in rng.integers(len(large), size=4):
                yield _example(rng, street, pyramid, large[index], is_plate=True)


def main() -> None:
    args, network = fitting.start(__doc__, steps=3600, batch=32), mobilenet.OutliningVerifier()

    def loss(rgb: Tensor, marks: Tensor, known: Tensor, truth: Tensor) -> Tensor:
        verdict, marked = network(rgb)
        outlines = cross_entropy(marked, marks, weight=known)
        return 12 * outlines + cross_entropy(verdict, 0.005 + 0.99 * truth)

    fitting.fit(
        network,
        fitting.stepping(mobilenet.optimiser(network)),
        loss,
        _Examples(args.work, args.target.with_name("proposer.onnx")),
        sources.photos(args.data),
        args,
        "plates",
    )
    fitting.save(network, torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8), "rgb", {}, args.target)


if __name__ == "__main__":
    main()
