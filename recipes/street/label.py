"""Step 1: have the teachers label people, vehicles and animals. It skips what is labelled."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from recipes.street import sources, teachers
from recipes.street.sources import Photo
from unsee.core.arrays import Array

SOURCES = ("scenes", "signs", "fashion", "cars")
UNSURE = 128
_SURE_BOX = 0.85


@dataclass(frozen=True, eq=False)
class Labels:
    people: Array
    """H×W uint8: 255 on a person, 0 elsewhere, and `UNSURE` where the teachers differ."""
    vehicles: Array
    animals: Array
    boxes: Array
    """DETR's people, N×5. It is asked only where DeepLab sees a trace of one."""


def read(work: Path, photo: Photo) -> Labels:
    with np.load(work / "labels" / f"{photo.name}.npz") as saved:
        return Labels(**saved)


def _outlined(data: Path, rgb: Array, whole: Array, boxes: Array) -> Array:
    """DeepLab misses small people, so it gets a closer look at each of DETR's."""
    people, may_be = np.zeros(whole.shape, np.uint8), np.zeros(whole.shape, bool)
    for number, (*box, score) in enumerate(boxes[np.argsort(-boxes[:, 4])]):
        side = max(box[2] - box[0], box[3] - box[1])
        tight, wide = (
            np.rint(box + np.multiply((-1, -1, 1, 1), share * side)).clip(0).astype(int)
            for share in (0.02, 0.25)
        )
        inside, around = (np.s_[top:bottom, x:u] for x, top, u, bottom in (tight, wide))
        chance = whole.copy()
        is_sure = score > _SURE_BOX and side > 0.04 * max(whole.shape) and number < 10
        if is_sure and side < 0.6 * max(whole.shape):
            chance[around] = teachers.chances(data, rgb[around], 225)[..., 0]
        if is_sure and (chance[inside] > 0.5).mean() > 0.22:
            people[inside] |= np.uint8(255) * (chance[inside] > 0.4)
            may_be[inside] |= np.maximum(chance, whole)[inside] > 0.1
        else:
            may_be[inside] = True
    return np.where(may_be & (people == 0), UNSURE, people).astype(np.uint8)


def _labels(data: Path, photo: Photo) -> Labels:
    rgb, boxes = photo.rgb(), np.zeros((0, 5))
    whole, vehicles, animals = cv2.split(teachers.chances(data, rgb, 449))
    if photo.source == "fashion":
        own = photo.clothes()
        near = cv2.dilate(own.view(np.uint8), np.ones((25, 25))) > 0
        people = np.where(own, 255, UNSURE * ((whole > 0.05) & ~near)).astype(np.uint8)
    elif photo.source == "signs":
        people = np.uint8(UNSURE) * (whole > 0.2)
    else:
        if whole.max() > 0.3:
            [boxes] = teachers.boxes(rgb, 480, teachers.PERSON)
        people = _outlined(data, rgb, whole, boxes)
    return Labels(people, vehicles > 0.15, animals > 0.5, boxes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("sources", nargs="*", default=SOURCES)
    args = parser.parse_args()
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    (folder := args.work / "labels").mkdir(parents=True, exist_ok=True)
    for photo in sources.photos(args.data):
        if photo.source in args.sources and not (file := folder / f"{photo.name}.npz").exists():
            np.savez_compressed(folder / f"{photo.source}.npz", **vars(_labels(args.data, photo)))
            (folder / f"{photo.source}.npz").replace(file)


if __name__ == "__main__":
    main()
