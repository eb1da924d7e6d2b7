"""The set of Raval et al.: each CIFAR horse and airplane as it is, and with a QR code on it."""

import csv
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import qrcode
from PIL import Image

from benchmarks import sets
from unsee.arrays import Array

SIDE = 10
Stamp = Callable[[Array, Array], Array]
"""From what the picture has in the code's place, and the code, to what is put there."""
Stamped = tuple[Image.Image, Image.Image, tuple[int, int, int]]
"""A picture, its stamped copy, and the left, top and side of the stamp's square."""
Pair = Callable[[Image.Image, np.random.Generator], Stamped]


def modules(rng: np.random.Generator) -> Array:
    """A QR code with a random payload: one pixel a module, and no quiet zone."""
    code = qrcode.QRCode(border=0)
    code.add_data(rng.bytes(6).hex())
    return np.where(code.get_matrix(), 0, 255).astype(np.uint8)


def _built(name: str, every: int, pair: Pair) -> Path:
    """A folder with labels.csv (file, split, code, animal) and boxes.jsonl."""
    folder, source = sets.CACHE / name, sets.unpacked("cifar")
    if (folder / "labels.csv").exists():
        return folder
    rng, rows, boxes = np.random.default_rng(0), [["file", "split", "code", "animal"]], []
    for kind in ("public", "private"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(sets.pictures(source)[::every]):
        split, subject, _ = path.relative_to(source).parts
        *pictures, (x, y, side) = pair(Image.open(path).convert("RGB"), rng)
        files = [f"{kind}/{number:05}.png" for kind in ("public", "private")]
        for picture, file in zip(pictures, files, strict=True):
            picture.save(folder / file)
        rows += [[file, split, has, int(subject == "horse")] for has, file in enumerate(files)]
        right, bottom = x + side - 1, y + side - 1
        region = {"kind": "code", "polygon": [[x, y], [right, y], [right, bottom], [x, bottom]]}
        boxes.append(json.dumps({"file": files[1], "regions": [region]}))
    (folder / "boxes.jsonl").write_text("\n".join(boxes))
    with (folder / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)
    return folder


def cifar(
    name: str = "cifar-codes", stamp: Stamp = lambda under, code: code, every: int = 1
) -> Path:
    """The paper's set. Its codes have fewer pixels than modules, so none can be read."""

    def pair(public: Image.Image, rng: np.random.Generator) -> Stamped:
        x, y = rng.integers(0, 32 - SIDE + 1, 2).tolist()
        code = Image.fromarray(modules(rng)).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        private = np.array(public)
        place = private[y : y + SIDE, x : x + SIDE]
        place[:] = stamp(place, np.array(code.convert("RGB")))
        return public, Image.fromarray(private), (x, y, SIDE)

    return _built(name, every, pair)


def readable() -> Path:
    """1,200 of the pictures at 128×128, with tilted codes of 3 to 3.6 pixels a module."""

    def pair(small: Image.Image, rng: np.random.Generator) -> Stamped:
        public, side = small.resize((128, 128)), round(25 * rng.uniform(3, 3.6))
        code = Image.fromarray(np.pad(modules(rng), 2, constant_values=255)).convert("RGBA")
        code = code.resize((side * 4, side * 4), Image.Resampling.NEAREST)
        code = code.rotate(rng.uniform(-20, 20), expand=True).reduce(4)
        x, y = rng.integers(0, 128 - max(code.size) + 1, 2).tolist()
        private = public.copy()
        private.paste(code, (x, y), code)
        return public, private, (x, y, max(code.size))

    return _built("readable-codes", 10, pair)
