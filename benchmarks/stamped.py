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


def modules(rng: np.random.Generator) -> Array:
    """A QR code with a random payload: one pixel a module, and no quiet zone."""
    code = qrcode.QRCode(border=0)
    code.add_data(rng.bytes(6).hex())
    return np.where(code.get_matrix(), 0, 255).astype(np.uint8)


def cifar(name: str = "cifar-codes", stamp: Stamp = lambda under, code: code) -> Path:
    """A folder with labels.csv (file, split, code, animal) and boxes.jsonl."""
    folder, source = sets.CACHE / name, sets.unpacked("cifar")
    if (folder / "labels.csv").exists():
        return folder
    rng, rows, boxes = np.random.default_rng(0), [["file", "split", "code", "animal"]], []
    for kind in ("public", "private"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(sets.pictures(source)):
        split, subject, _ = path.relative_to(source).parts
        picture = np.array(Image.open(path).convert("RGB"))
        files = [f"{kind}/{number:05}.png" for kind in ("public", "private")]
        Image.fromarray(picture).save(folder / files[0])
        x, y = rng.integers(0, 32 - SIDE + 1, 2).tolist()
        code = Image.fromarray(modules(rng)).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        place = picture[y : y + SIDE, x : x + SIDE]
        place[:] = stamp(place, np.array(code.convert("RGB")))
        Image.fromarray(picture).save(folder / files[1])
        rows += [[file, split, has, int(subject == "horse")] for has, file in enumerate(files)]
        right, bottom = x + SIDE - 1, y + SIDE - 1
        region = {"kind": "code", "polygon": [[x, y], [right, y], [right, bottom], [x, bottom]]}
        boxes.append(json.dumps({"file": files[1], "regions": [region]}))
    (folder / "boxes.jsonl").write_text("\n".join(boxes))
    with (folder / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)
    return folder
