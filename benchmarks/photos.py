"""Sets of photos to teach from and to score on: number plates, and a badge set into scenes."""

import json
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks import labelled, sets
from unsee.core.arrays import Array

TILE, TILES, FEW = 224, 125, 20


def _label(file: str, polygon: Array) -> str:
    return json.dumps({"file": file, "regions": [{"kind": "secret", "polygon": polygon.tolist()}]})


def _tiles(photo: Image.Image, plate: Array, rng: np.random.Generator) -> list[Image.Image]:
    """One that holds the plate, anywhere in it, and one from elsewhere if there is room."""
    low, high, size = plate.min(0), plate.max(0), np.array(photo.size)
    side = int(min(max(TILE, 1.2 * (high - low).max()), *size))
    corners = rng.integers(0, size - side + 1, (2000, 2))
    holds = ((corners <= low) & (corners + side >= high)).all(1)
    apart = ((corners >= high) | (corners + side <= low)).any(1)
    chosen = [*corners[holds][:1], *corners[apart][:1]] if holds.any() else []
    return [photo.crop((x, y, x + side, y + side)).resize((TILE, TILE)) for x, y in chosen]


def plates(seed: int) -> Path:
    """private/ and public/ have 125 tiles each. unseen/ has the photos that gave no tile."""
    folder, source = sets.CACHE / f"plates-{seed}", sets.unpacked("plates")
    if (folder / "unseen" / "labels.jsonl").exists():
        return folder
    for part in ("private", "public", "unseen"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    rng, labels, rows, taken = np.random.default_rng(seed), labelled.read(source), [], 0
    for file in rng.permutation(sorted(labels)):
        photo, name = Image.open(source / file).convert("RGB"), f"{Path(file).stem}.png"
        tiles = _tiles(photo, labels[file][0].corners, rng) if taken < TILES else []
        if len(tiles) == 2:
            taken += 1
            for tile, part in zip(tiles, ("private", "public"), strict=True):
                tile.save(folder / part / name, compress_level=1)
        else:
            photo.save(folder / "unseen" / name, compress_level=1)
            rows.append(_label(name, labels[file][0].corners))
    (folder / "unseen" / "labels.jsonl").write_text("\n".join(rows))
    return folder


def _beside(photo: Image.Image, plate: Array, rng: np.random.Generator) -> Image.Image:
    """All that lies above the plate or to one side of it, whichever of the larger two is drawn."""
    (left, top), (right, _), (width, height) = plate.min(0) - 4, plate.max(0) + 4, photo.size
    parts = [(0, 0, width, top), (0, 0, left, height), (right, 0, width, height)]
    parts.sort(key=lambda box: -min(box[2] - box[0], box[3] - box[1]))
    return photo.crop(parts[rng.integers(2)])


def few_plates(seed: int) -> Path:
    """private/ has 20 whole photos, public/ a crop of each of 20 others, and unseen/ the rest."""
    folder, source = sets.CACHE / f"few-plates-{seed}", sets.unpacked("plates")
    if (folder / "unseen" / "labels.jsonl").exists():
        return folder
    rng, labels, rows = np.random.default_rng(seed), labelled.read(source), []
    for number, file in enumerate(rng.permutation(sorted(labels))):
        photo, name = Image.open(source / file).convert("RGB"), f"{Path(file).stem}.png"
        part = folder / ("private", "public", "unseen")[min(number // FEW, 2)]
        if part.name == "public":
            photo = _beside(photo, labels[file][0].corners, rng)
        part.mkdir(parents=True, exist_ok=True)
        photo.save(part / name, compress_level=1)
        rows += [_label(name, labels[file][0].corners)] * (part.name == "unseen")
    (folder / "unseen" / "labels.jsonl").write_text("\n".join(rows))
    return folder


def logo() -> Array:
    """256×256 RGBA: a teal hexagon with a sun, a sail and a word."""
    drawn, smooth = np.zeros((1024, 1024, 4), np.uint8), cv2.LINE_AA
    turns = np.arange(6) * np.pi / 3
    for radius, colour in ((508, (245, 245, 240, 255)), (455, (15, 110, 125, 255))):
        corners = 512 + radius * np.column_stack([np.sin(turns), np.cos(turns)])
        cv2.fillPoly(drawn, [corners.astype(np.int32)], colour, smooth)
    cv2.circle(drawn, (660, 370), 120, (250, 170, 30, 255), -1, smooth)
    cv2.fillPoly(drawn, [np.array([(480, 170), (480, 590), (220, 590)])], (255,) * 4, smooth)
    cv2.putText(drawn, "ORVA", (215, 770), cv2.FONT_HERSHEY_DUPLEX, 7, (255,) * 4, 22, smooth)
    return np.array(Image.fromarray(drawn).reduce(4))


def _seen_from(side: float, turn: float, tilt: float, axis: float, centre: Array) -> Array:
    """The corners of a square, through a pinhole. It leans by `tilt` about a line at `axis`."""
    lean = cv2.Rodrigues(tilt * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    spin = cv2.Rodrigues(np.array([0, 0, turn]))[0]
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2 @ (lean @ spin).T
    return (centre + side * square[:, :2] / (1 + square[:, 2:] / 2.5)).astype(np.float32)


def set_into(
    scene: Array, item: Array, side: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The scene with an RGBA item in it, and the item's outline.

    It shares no code with the pasting that `--examples` trains on. It has a camera's perspective, a
    spot of light and a hard shadow, in linear light.
    """
    height, width = scene.shape[:2]
    side = min(side, 0.6 * min(height, width))
    centre = rng.uniform(0.75 * side, np.array([width, height]) - 0.75 * side)
    angles = rng.uniform(-np.pi, np.pi), rng.uniform(0, np.radians(55)), rng.uniform(0, np.pi)
    count = min(round(2 * side), len(item))
    item = np.array(Image.fromarray(item).resize((count, count), Image.Resampling.BOX), np.float32)
    y, x = np.mgrid[:count, :count] / count
    spot = np.exp(-((x - rng.random()) ** 2 + (y - rng.random()) ** 2) / 0.1)
    shadow = np.where(
        np.cos(a := rng.uniform(0, 7)) * (x - 0.5) + np.sin(a) * (y - 0.5) > 0.1, 0.45, 1
    )
    warmth = np.exp(rng.uniform(-0.35, 0.35) * np.array([1, 0, -1]))
    light = rng.uniform(0.2, 1.2) * (shadow if rng.random() < 0.4 else np.ones_like(x))
    linear = (item[..., :3] / 255) ** 2.2 * light[..., None] * warmth + rng.uniform(0, 0.2) * spot[
        ..., None
    ]
    alpha = item[..., 3:] / 255
    lit = np.dstack([255 * linear.clip(0, 1) ** (1 / 2.2) * alpha, alpha]).astype(np.float32)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * count
    warp = cv2.getPerspectiveTransform(square, _seen_from(side, *angles, centre))
    moved = cv2.warpPerspective(
        cv2.GaussianBlur(lit, (0, 0), rng.uniform(0.8, 2)), warp, (width, height)
    )
    outline = cv2.convexHull(cv2.findNonZero((moved[..., 3] > 0.5).view(np.uint8))).reshape(-1, 2)
    return np.rint(scene * (1 - moved[..., 3:]) + moved[..., :3]).clip(0, 255).astype(
        np.uint8
    ), outline


def write(
    folder: Path,
    scenes: list[Path],
    sides: tuple[int, int] | None,
    items: list[Array] | None = None,
) -> Path:
    """The scenes as JPEGs. With `sides`, each has one of the items, or the logo, at such a size."""
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng, rows = np.random.default_rng(len(scenes)), []
        for path, item in zip(scenes, cycle(items or [logo()])):
            scene, name = np.array(Image.open(path).convert("RGB")), f"{path.stem}.jpg"
            if sides:
                scene, outline = set_into(scene, item, np.exp(rng.uniform(*np.log(sides))), rng)
                rows.append(_label(name, outline))
            Image.fromarray(scene).save(folder / name, quality=85)
        (folder / "labels.jsonl").write_text("\n".join(rows))
        (folder / "done").touch()
    return folder


def cutouts() -> Path:
    """Three of the logo: as drawn, smaller on white, and dimmer at a slant."""
    folder, drawn = sets.CACHE / "logo-cutouts", Image.fromarray(logo())
    folder.mkdir(parents=True, exist_ok=True)
    drawn.save(folder / "drawn.png")
    on_white = Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn)
    on_white.convert("RGB").resize((120, 120)).save(folder / "white.jpg")
    dim = Image.fromarray((logo() * (0.8, 0.78, 0.7, 1)).astype(np.uint8))
    dim.resize((150, 170)).rotate(12, Image.Resampling.BICUBIC, expand=True).save(
        folder / "slant.png"
    )
    return folder
