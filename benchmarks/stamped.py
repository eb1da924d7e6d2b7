"""The set of Raval et al.: each CIFAR horse and airplane as it is, and with a QR code on it."""

import csv
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import qrcode
from PIL import Image

from benchmarks import sets
from unsee.core.arrays import Array

SIDE = 10
Stamp = Callable[[Array, Array], Array]
"""From what the picture has in the code's place, and the code, to what is put there."""
Stamped = tuple[Image.Image, Image.Image, list[tuple[int, int, int]]]
"""A picture, its stamped copy, and the left, top and side of each stamp's square."""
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
        *pictures, squares = pair(Image.open(path).convert("RGB"), rng)
        files = [f"{kind}/{number:05}.png" for kind in ("public", "private")]
        for picture, file in zip(pictures, files, strict=True):
            picture.save(folder / file)
        rows += [[file, split, has, int(subject == "horse")] for has, file in enumerate(files)]
        ends = [(x, y, x + side - 1, y + side - 1) for x, y, side in squares]
        regions = [{"polygon": [[x, y], [u, y], [u, v], [x, v]]} for x, y, u, v in ends]
        boxes.append(json.dumps({"file": files[1], "regions": regions}))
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
        private = np.array(public)
        place = private[y : y + SIDE, x : x + SIDE]
        place[:] = stamp(place, _code(SIDE, rng))
        return public, Image.fromarray(private), [(x, y, SIDE)]

    return _built(name, every, pair)


def _code(side: int, rng: np.random.Generator) -> Array:
    code = Image.fromarray(modules(rng)).resize((side, side), Image.Resampling.NEAREST)
    return np.array(code.convert("RGB"))


def _with_stamps(name: str, stamps: Callable[[np.random.Generator], list[Array]]) -> Path:
    """The stamps may touch, but do not overlap."""

    def pair(public: Image.Image, rng: np.random.Generator) -> Stamped:
        chosen, private = stamps(rng), np.array(public)
        sides = np.array([[len(stamp)] for stamp in chosen])
        while True:
            starts = rng.integers(0, 32 - sides + 1, (len(chosen), 2))
            if len(chosen) == 1 or (starts + sides <= starts[::-1]).any():
                break
        squares = [tuple(square) for square in np.hstack([starts, sides]).tolist()]
        for stamp, (x, y, side) in zip(chosen, squares, strict=True):
            private[y : y + side, x : x + side] = stamp
        return public, Image.fromarray(private), squares

    return _built(name, 1, pair)


def mixed() -> Path:
    """One or two codes, of 7 to 14 pixels."""
    return _with_stamps(
        "cifar-mixed", lambda rng: [_code(s, rng) for s in rng.integers(7, 15, rng.integers(1, 3))]
    )


def marked() -> Path:
    """A code, and elsewhere a 4×4 marker: a dull red square with a yellow middle."""
    marker = np.full((4, 4, 3), (190, 50, 40), np.uint8)
    marker[1:3, 1:3] = (220, 200, 70)
    return _with_stamps("cifar-marked", lambda rng: [_code(SIDE, rng), marker])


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
        return public, private, [(x, y, max(code.size))]

    return _built("readable-codes", 10, pair)
