"""Small seeded picture sets, with a stamp as the secret."""

import json

import cv2
import numpy as np
from PIL import Image

STAMP = 6


def scene(rng, side=16):
    """Reddish or bluish, which is the useful task."""
    is_red = int(rng.random() < 0.5)
    coarse = rng.uniform(60, 160, (side // 3, side // 3, 3))
    coarse[..., 2 - 2 * is_red] += 50
    return cv2.resize(coarse, (side, side)).astype(np.uint8), is_red


def stamp(picture, rng):
    """A stamped copy, and the stamp's corners."""
    x, y = (int(rng.integers(length - STAMP + 1)) for length in picture.shape[1::-1])
    copy = picture.copy()
    copy[y : y + STAMP, x : x + STAMP] = 255 * rng.integers(2, size=(STAMP, STAMP, 1))
    right, bottom = x + STAMP - 1, y + STAMP - 1
    return copy, [[x, y], [right, y], [right, bottom], [x, bottom]]


def write(folder, count, *, side=16, are_paired=True, stamp=stamp):
    """public/, private/, labels.csv (file, secret, red) and boxes.jsonl."""
    rng, rows, boxes = np.random.default_rng(0), ["file,secret,red"], []
    for kind in ("public", "private"):
        (folder / kind).mkdir(parents=True)
    for number in range(count):
        public = scene(rng, side)
        under = public if are_paired else scene(rng, side)
        private, polygon = stamp(under[0], rng)
        names = f"public/a{number}.png", f"private/b{number}.png"
        Image.fromarray(public[0]).save(folder / names[0])
        Image.fromarray(private).save(folder / names[1])
        rows += [f"{names[0]},0,{public[1]}", f"{names[1]},1,{under[1]}"]
        boxes.append(json.dumps({"file": names[1], "regions": [{"polygon": polygon}]}))
    (folder / "labels.csv").write_text("\n".join(rows))
    (folder / "boxes.jsonl").write_text("\n".join(boxes))
    return folder


def folders(folder):
    return ["--private", folder / "private", "--public", folder / "public"]
