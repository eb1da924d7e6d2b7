"""Step 5: train the network that tells a face from YuNet's other candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from recipes.codes.camera import log_uniform
from recipes.street import fitting, label, mobilenet, sources, views
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid
from unsee.detectors.faces import detector
from unsee.detectors.faces.detector import Face
from unsee.detectors.faces.verifier import SIDE, window


@dataclass(frozen=True)
class _Sorted:
    """YuNet's candidates in a photo, less those that the teachers cannot decide."""

    faces: list[Face]
    others: list[Face]


def _share(mask: Array, box: Array) -> float:
    left, top, right, bottom = box.clip(0).astype(int)
    return float(mask[top : bottom + 1, left : right + 1].sum() / (box[2:] - box[:2] + 1).prod())


def _is_head(face: Face, body: Array) -> bool:
    (x, y), height = (face.box[:2] + face.box[2:]) / 2, face.box[3] - face.box[1]
    is_on_top = body[0] < x < body[2] and 0 < y - body[1] < 1.1 * height
    return is_on_top and not face.turns and 0.07 < height / (body[3] - body[1]) < 0.6


def _sorted(rgb: Array, labels: label.Labels, is_one_person: bool) -> _Sorted:
    """A weak candidate at the top of a body is a face: that is how profiles get in."""
    on_person, may_be_person = labels.people == 255, labels.people > 0
    bodies = labels.boxes[labels.boxes[:, 4] > 0.85, :4]
    if is_one_person:
        x, y, width, height = cv2.boundingRect(on_person.view(np.uint8))
        bodies = np.array([(x, y, x + width, y + height)])
    found, faces, others = detector.candidates([rgb], None), [], []
    heads = [next((face for face in found if _is_head(face, body)), None) for body in bodies]
    for face in found:
        side = np.sqrt((face.box[2:] - face.box[:2]).prod())
        is_animal, is_near = _share(labels.animals, face.box) > 0.5, _share(may_be_person, face.box)
        is_sure = face.score > 0.85 and not is_animal and not face.turns
        if (is_sure and is_near > 0.3) or (face in heads and face.score > 0.35):
            faces += [face] * bool(side >= 10)
        elif is_near < 0.1:
            # The teachers overlook far faces, and those on posters.
            others += [face] * bool(face.score < (0.5 if side < 24 else 0.75) or is_animal)
        elif len(heads) == 1 and heads[0] and heads[0].score > 0.8:  # a hand, a knee or a bag
            is_below = face.box[1] > heads[0].box[3] and _share(on_person, face.box) > 0.5
            others += [face] * 2 * bool(is_below and face.score < 0.8)
    return _Sorted(faces, others)


def _hidden_in_part(rng: Generator, rgb: Array) -> Array:
    """Behind something from its surroundings, as in a crowd or under a mask or a cap."""
    cover, angle = np.zeros((SIDE, SIDE), np.uint8), rng.uniform(0, 2 * np.pi)
    middle = SIDE / 2 + rng.uniform(14, 26) * np.array([np.cos(angle), np.sin(angle)])
    axes = rng.uniform(18, 36), rng.uniform(25, 70)
    cv2.ellipse(cover, (tuple(middle), axes, np.degrees(angle)), [1], -1)
    elsewhere = np.roll(rgb, rng.integers(SIDE // 3, 2 * SIDE // 3, 2), (0, 1))
    return np.where(cover[..., None], elsewhere, rgb)


def _example(rng: Generator, pyramid: Pyramid, face: Face, is_face: bool) -> fitting.Example:
    framed = window(face.box, face.turns)
    side = framed.width * np.exp(rng.normal(0, 0.15))
    x, y = rng.normal((framed.x, framed.y), 0.04 * side)
    angle = framed.angle + rng.normal(0, 0.2 if rng.random() < 0.8 else 0.6)
    rgb = pyramid.cut(replace(framed, x=x, y=y, width=side, height=side, angle=angle), SIDE)
    if rng.random() < (0.35 if is_face else 0.2):
        rgb = _hidden_in_part(rng, rgb)
    scale = log_uniform(rng, 0.25, 1) if rng.random() < 0.5 and side > 0.6 * SIDE else 1
    return *views.mirrored(rng, views.photographed(rng, rgb, scale)), np.float32(is_face)


class _Examples:
    def __init__(self, work: Path) -> None:
        self._work, self._found = work, dict[Path, _Sorted]()

    def __call__(self, rng: Generator, photo: sources.Photo) -> Iterator[fitting.Example]:
        if photo.path not in self._found:
            labels = label.read(self._work, photo)
            self._found[photo.path] = _sorted(photo.rgb(), labels, photo.source == "fashion")
        found = self._found[photo.path]
        others = sorted(found.others, key=lambda face: -(face.score**2) * rng.random())
        faces = [*found.faces * (2 if photo.source == "fashion" else 3)]
        chosen = [(faces[n], True) for n in rng.permutation(len(faces))[:12]]
        if chosen := chosen + [(face, False) for face in others[:3]]:
            pyramid = Pyramid(photo.rgb())
            yield from (_example(rng, pyramid, *one) for one in chosen)


def main() -> None:
    args, network = fitting.start(__doc__, steps=2000, batch=48), mobilenet.Verifier()

    def loss(rgb: Tensor, truth: Tensor) -> Tensor:
        return cross_entropy(network(rgb), 0.005 + 0.99 * truth)

    fitting.fit(
        network,
        fitting.stepping(mobilenet.optimiser(network)),
        loss,
        _Examples(args.work),
        [photo for photo in sources.photos(args.data) if photo.source in label.SOURCES],
        args,
        "faces",
    )
    fitting.save(network, torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8), "rgb", {}, args.target)


if __name__ == "__main__":
    main()
