"""Setting sheets into photos and screenshots, with perspective, blur, noise and JPEG."""

import json
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from benchmarks import sets
from benchmarks.documents import building, scoring
from benchmarks.documents.sheet import Sheet
from unsee.core.arrays import Array

FAMILIES = {"building": building, "scoring": scoring}
KINDS = ("card", "menu", "form", "terminal")


def _corners(sheet: Sheet) -> Array:
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * np.float32(sheet.image.size)


def _pose(rng: Random, sheet: Sheet, is_flat: bool) -> Array:
    """Where its corners go, from (0, 0). Most are tilted a little, and one in four is turned."""
    corners = _corners(sheet)
    if not is_flat:
        corners += [
            [rng.uniform(-0.05, 0.05) * min(sheet.image.size) for _ in "xy"] for _ in "abcd"
        ]
        degrees = rng.uniform(-40, 40) if rng.random() < 0.2 else rng.uniform(-8, 8)
        degrees += 90 * rng.randint(1, 3) * (rng.random() < 0.25)
        corners = (
            corners @ cv2.getRotationMatrix2D((0, 0), degrees, rng.uniform(0.9, 1.15))[:, :2].T
        )
    return np.float32(corners - corners.min(axis=0))


def _scene(family: str, number: int, folder: Path) -> dict[str, object]:
    rng, kind = Random(f"{family} {number}"), KINDS[number % len(KINDS)]
    sheets = [getattr(FAMILIES[family], kind)(rng)]
    if kind == "menu" and rng.random() < 0.5:
        sheets.append(FAMILIES[family].card(rng))
    is_screen = kind in ("form", "terminal") and rng.random() < 0.5
    poses, left = [], 30
    for sheet in sheets:
        poses.append(_pose(rng, sheet, is_screen) + np.float32((left, 30)))
        left = int(poses[-1][:, 0].max()) + 12
    size = left + 18, int(max(pose[:, 1].max() for pose in poses)) + rng.randint(30, 120)
    behind = rng.choice(sets.pictures(sets.unpacked("screens" if is_screen else "scenes/dev")))
    image = Image.open(behind).convert("RGB")
    if is_screen:
        image = image.resize((size[0], max(size[0] * image.height // image.width, size[1])))
    picture = np.float32(image.crop((0, 0, *size)) if is_screen else image.resize(size))
    items = []
    for sheet, pose in zip(sheets, poses, strict=True):
        matrix = cv2.getPerspectiveTransform(_corners(sheet), pose)
        drawn = cv2.warpPerspective(np.float32(sheet.image.convert("RGBA")), matrix, size)
        picture = drawn[..., :3] + picture * (1 - drawn[..., 3:] / 255)
        for item in sheet.items:
            pieces = cv2.perspectiveTransform(np.float32(item.pieces) - 0.5, matrix)
            items.append({"kind": item.kind, "text": item.text, "pieces": pieces.tolist()})
    if not is_screen:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.0))
        picture *= np.linspace(rng.uniform(0.7, 1), rng.uniform(0.7, 1), size[0])[:, None]
        picture += np.random.default_rng(number).normal(0, rng.uniform(0, 4), picture.shape)
    file = f"{number:03}-{kind}.jpg"
    Image.fromarray(np.uint8(picture.clip(0, 255))).save(folder / file, quality=rng.randint(55, 92))
    return {"file": file, "items": items, "words": [w for sheet in sheets for w in sheet.words]}


def built(family: str, count: int) -> tuple[Path, list[dict]]:
    """A folder of pictures, and what is in each."""
    folder = sets.CACHE / f"documents-{family}-{count}"
    if not (labels := folder.with_suffix(".json")).exists():
        folder.mkdir(parents=True, exist_ok=True)
        labels.write_text(json.dumps([_scene(family, number, folder) for number in range(count)]))
    return folder, json.loads(labels.read_text())
