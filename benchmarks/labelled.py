"""Reading a labelled folder: its pictures, and the regions that `labels.jsonl` gives them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

import cv2
import numpy as np
from PIL import Image, ImageOps

from unsee.core.arrays import Array
from unsee.io.pictures import formats

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()

LABELS = "labels.jsonl"
KEEP = "keep"


class InputError(SystemExit):
    """A folder cannot be scored. A script that meets this ends with the message alone."""


@dataclass(frozen=True, eq=False)
class Label:
    kind: str
    corners: Array
    """N×2 float32: x and y in pixels of the upright picture."""
    text: str = ""

    @property
    def is_secret(self) -> bool:
        return self.kind != KEEP

    @property
    def width(self) -> float:
        """The shorter side of the smallest rectangle around it, at any angle."""
        _, sides, _ = cv2.minAreaRect(self.corners)
        return float(min(sides))

    @property
    def is_box(self) -> bool:
        """An upright rectangle only bounds its object. Any other polygon is its outline."""
        return all(np.unique(values).size == 2 for values in self.corners.T)


def pictures(folder: Path) -> list[Path]:
    """At any depth. Hidden files, such as the `._a.jpg` that macOS leaves, are not pictures."""
    named = (path for path in folder.rglob("[!.]*") if formats.by_name(path))
    return sorted(path for path in named if path.is_file())


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as a picture: {error}") from None


def upright(path: Path) -> Image.Image:
    """In 8-bit RGB, and turned as a viewer shows it."""
    with opened(path) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):  # Pillow would clip deep samples at 255
            samples = np.asarray(image, np.float32)
            image = Image.fromarray(255 * (samples - samples.min()) / (np.ptp(samples) or 1))
        return image.convert("RGB")


def _label(region: object) -> Label:
    if not isinstance(region, dict) or not isinstance(region.get("kind"), str):
        raise ValueError('each region needs a "kind" and a "polygon"')
    with suppress(TypeError, ValueError):
        corners = np.array(region.get("polygon"), np.float32)
        if corners.shape[1:] == (2,) and len(corners) >= 3 and (np.abs(corners) < 1e6).all():
            return Label(region["kind"], corners, str(region.get("text", "")))
    raise ValueError('a "polygon" must be a list of three or more [x, y] points, in pixels')


def _entry(line: str, folder: Path) -> tuple[str, list[Label]]:
    try:
        entry = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg} at column {error.colno})") from None
    match entry:
        case {"file": str(name), "regions": list(regions)}:
            # Such a name would lead to the original again, in place of its output.
            if PurePath(name).anchor or ".." in PurePath(name).parts:
                raise ValueError(f"{name} must be a path inside the folder, relative to it")
            if not (folder / name).is_file():
                raise ValueError(f"there is no picture {name} in {folder}")
            return PurePath(name).as_posix(), [_label(region) for region in regions]
    raise ValueError('it must be an object with a "file" and a list of "regions"')


def _entries(file: Path) -> dict[str, list[Label]]:
    data, entries = file.read_bytes(), {}
    try:
        text = data.decode(json.detect_encoding(data))  # Windows writes BOMs, and UTF-16
    except UnicodeDecodeError:
        raise InputError(f"{file} is not text in UTF-8. Save it in that encoding.") from None
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            name, labels = _entry(line, file.parent)
            if name in entries:
                raise ValueError(f"{name} has a line already; give all its regions there")
        except ValueError as error:
            raise InputError(f"{file}, line {number}: {error}.") from None
        entries[name] = labels
    if not entries:
        raise InputError(f"{file} names no picture.")
    return entries


def read(folder: Path) -> dict[str, list[Label]]:
    """Each picture's labels, by its path in the folder. With no labels file, none has a secret."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    if (folder / LABELS).is_file():
        return _entries(folder / LABELS)
    if inner := min(folder.rglob(LABELS), default=None):
        raise InputError(f"{folder} has no {LABELS}, but {inner.parent} has. Name that folder.")
    if not (paths := pictures(folder)):
        raise InputError(f"{folder} has neither {LABELS} nor any picture.")
    return {path.relative_to(folder).as_posix(): [] for path in paths}
