"""The photos to train on. README.md says where each set comes from, and its terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from PIL import Image
from scipy.io import loadmat

from unsee.core.arrays import Array

_LONGEST = 1280


@dataclass(frozen=True, eq=False)
class Photo:
    source: str
    path: Path
    plates: Array | None = None
    """N×4 boxes as shares of the width and height, or None if nobody labelled its plates."""

    @property
    def name(self) -> str:
        return f"{self.source}-{self.path.stem}"

    def rgb(self) -> Array:
        rgb = cv2.imread(str(self.path), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        return resized(rgb, min(_LONGEST / max(rgb.shape), 1))

    def clothes(self) -> Array:
        """For the `fashion` set: the outline of the one person whom its authors labelled."""
        file = self.path.parents[1] / "annotations" / "pixel-level" / f"{self.path.stem}.mat"
        return loadmat(file)["groundtruth"] > 0


def resized(picture: Array, scale: float) -> Array:
    size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _voc(source: str, pictures: Path, labels: Path) -> Iterator[Photo]:
    for file in sorted(labels.glob("*.xml")):
        if (path := pictures / f"{file.stem}.jpg").exists():
            boxes = [
                [float(box.findtext(edge)) for edge in ("xmin", "ymin", "xmax", "ymax")]
                for box in ElementTree.parse(file).iter("bndbox")
            ]
            with Image.open(path) as image:
                yield Photo(source, path, np.reshape(boxes, (-1, 4)) / np.tile(image.size, 2))


def _yolo(source: str, folder: Path) -> Iterator[Photo]:
    for path in sorted(folder.glob("*/images/*.jpg")):
        text = (path.parents[1] / "labels" / f"{path.stem}.txt").read_text()
        middles, sides = np.split(np.array(text.split(), float).reshape(-1, 5)[:, 1:], 2, axis=1)
        if len(middles):
            yield Photo(source, path, np.hstack([middles - sides / 2, middles + sides / 2]))


def _plain(source: str, paths: Iterator[Path], step: int = 1) -> Iterator[Photo]:
    return (Photo(source, path) for path in sorted(paths)[::step])


def photos(data: Path) -> list[Photo]:
    cars, road = data / "LP_recognition/LP_Detection", data / "license-plate-dataset/dataset"
    fashion = data / "clothing-co-parsing"
    outlined = (fashion / "annotations/pixel-level").glob("*.mat")
    found = [
        *_plain("scenes", (data / "scenes/train").iterdir()),
        *_plain("fashion", (fashion / "photos" / f"{file.stem}.jpg" for file in outlined)),
        *_plain("signs", (data / "Yolov8-road-sign-detection").glob("*/*/images/*.jpg"), 3),
        *_yolo("india", data / "License-plate-detection-/License-Plate-Detector-2"),
        *_yolo("vietnam", data / "BTLPYTHON/vietnamese-license-plate-1"),
    ]
    for split in ("train", "valid"):
        found += _voc("cars", cars / split, cars / f"{split}labels")
        found += _voc("dashcam", road / split / "images", road / split / "annots")
    return found
