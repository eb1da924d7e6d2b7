"""Photos with their plates' outlines, for the proposer and the verifier."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from recipes.street import label, panels
from recipes.street.sources import Photo
from unsee.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Street:
    rgb: Array
    plates: list[Array]
    unsure: Array
    """H×W uint8: 1 on the vehicles of a photo whose plates nobody labelled."""


def corners(box: Array) -> Array:
    return box[[[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)


def street(rng: Generator, work: Path, photo: Photo) -> Street:
    """Some plates that face the camera are replaced by drawn ones."""
    rgb = photo.rgb()
    if photo.plates is None:
        vehicles = label.read(work, photo).vehicles.view(np.uint8)
        return Street(rgb, [], cv2.dilate(vehicles, np.ones((15, 15))))
    plates = []
    for box in photo.plates * np.tile(rgb.shape[1::-1], 2):
        width, height = box[2:] - box[:2]
        if width > max(30, 1.8 * height) and rng.random() < 0.3:
            box = panels.pasted(rng, rgb, panels.plate(rng), box)
        plates += [corners(box)] * bool(min(width, height) > 1)
    return Street(rgb, plates, np.zeros(rgb.shape[:2], np.uint8))
