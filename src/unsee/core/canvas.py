"""One frame's samples as the file stores them, and the views that detectors take of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import cv2
import numpy as np

from unsee.core.arrays import Array

Colours = Literal["grey", "rgb", "cmyk"]

_CHANNELS = {"grey": 1, "rgb": 3, "cmyk": 4}
_STRIP = 64  # rows that are held as real numbers at a time
# EXIF orientation: whether to transpose, and then the steps along rows and along columns
_TURNS = {
    1: (False, 1, 1),
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


@dataclass
class Canvas:
    """H×W×C samples of any depth: the colour channels, and then alpha if there is one.

    The samples stay as they were stored, which keeps a JPEG's blocks in place when it is saved.
    """

    stored: Array
    colours: Colours
    orientation: int = 1

    @property
    def has_alpha(self) -> bool:
        return bool(self.stored.shape[2] > _CHANNELS[self.colours])

    @property
    def upright(self) -> Array:
        """A view that writes through to the stored samples."""
        transposed, rows, columns = _TURNS[self.orientation]
        return (self.stored.swapaxes(0, 1) if transposed else self.stored)[::rows, ::columns]

    @property
    def size(self) -> tuple[int, int]:
        """Upright width and height."""
        height, width = self.upright.shape[:2]
        return width, height

    @property
    def origin(self) -> tuple[int, int]:
        """The corner of the upright picture at which the stored samples start."""
        (_, rows, columns), (width, height) = _TURNS[self.orientation], self.size
        return width * (columns < 0), height * (rows < 0)

    @property
    def white(self) -> float:
        """The value of a full sample. It must not depend on what a fill covers."""
        if self.stored.dtype.kind == "f":
            return 1.0
        return 255.0 if self.stored.dtype == np.uint8 else 65535.0

    def samples(self, rgb: tuple[int, int, int] | Array) -> Array:
        """Opaque pixels of these 8-bit colours, which lie along the last axis."""
        shares = np.divide(rgb, 255)
        if self.colours == "grey":
            shares = shares @ [[0.299], [0.587], [0.114]]
        elif self.colours == "cmyk":
            light = shares.max(axis=-1, keepdims=True)
            shares = np.concatenate([(light - shares) / np.maximum(light, 1e-9), 1 - light], -1)
        alpha = np.ones((*shares.shape[:-1], int(self.has_alpha)))
        return self.fitted(np.concatenate([shares, alpha], -1) * self.white)

    def rgb(self) -> Array:
        """An upright H×W×3 uint8 copy of the colour, whatever the alpha says."""
        colour = self.upright[..., : _CHANNELS[self.colours]]
        if colour.dtype != np.uint8:
            scaled = finite(colour).clip(0, self.white) * np.float32(255 / self.white)
            colour = np.rint(scaled).astype(np.uint8)
        if self.colours == "cmyk":
            colour = ((255 - colour[..., :3]) * (255 - colour[..., 3:]).astype(np.uint16)) // 255
        return np.array(np.broadcast_to(colour, (*colour.shape[:2], 3)), np.uint8, order="C")

    def paint(self, rgb: Array) -> None:
        """Replace every sample, alpha too, from an upright H×W×3 uint8 picture."""
        for top in range(0, len(rgb), _STRIP):
            self.upright[top : top + _STRIP] = self.samples(rgb[top : top + _STRIP])

    def fitted(self, values: Array) -> Array:
        """Real numbers as samples of this canvas."""
        dtype = self.stored.dtype
        if dtype == np.uint8 and values.dtype == np.float32 and values.size > 1000:
            rows = values.reshape(len(values), -1)  # OpenCV rounds and clips in one pass
            return cv2.addWeighted(rows, 1, rows, 0, 0, dtype=cv2.CV_8U).reshape(values.shape)
        if dtype.kind != "f":
            values = values.astype(np.float64) if dtype.itemsize > 2 else values
            values = np.clip(np.rint(values), np.iinfo(dtype).min, np.iinfo(dtype).max)
        return values.astype(dtype)

    def unpremultiply(self) -> None:
        """For a file that stores colour already multiplied by alpha."""
        gain = self.white / np.maximum(self.stored[..., -1:], 1)
        self.stored[..., :-1] = self.fitted(self.stored[..., :-1] * gain)

    def clear_invisible(self) -> None:
        """Colour under fully transparent pixels is a second picture that nobody looks at."""
        if self.has_alpha:
            self.stored[self.stored[..., -1] == 0] = 0

    def views(self) -> Iterator[Array]:
        """Upright H×W uint8 brightness, in every way that a viewer could bring a code out.

        With transparency those are the colour alone, the colour on white, and the alpha alone.
        """
        colour = self.stored[..., : _CHANNELS[self.colours]]
        for samples in [colour] if colour.dtype == np.uint8 else _stretches(finite(colour)):
            yield self._turned(grey := self._grey(samples))
        if self.has_alpha and np.ptp(self.stored[..., -1]) > 0:
            alpha = _stretched(finite(self.stored[..., -1]))
            if np.ptp(grey) > 0:
                yield self._turned(255 - cv2.multiply(255 - grey, alpha, scale=1 / 255))
            yield self._turned(255 - alpha)

    def colour_views(self) -> Iterator[Array]:
        """The same for detectors that need colour: upright H×W×3 uint8."""
        yield (rgb := self.rgb())
        if self.stored.dtype != np.uint8:
            colour = finite(self.upright[..., : _CHANNELS[self.colours]])
            *usual, full = _stretches(colour)
            low, high = float(colour.min()) / self.white, float(colour.max()) / self.white
            is_as_shown = low > -0.1 and high < 1.1 and high - low > 0.5
            for stretched in usual if is_as_shown else [*usual, full]:
                yield Canvas(stretched, self.colours).rgb()
        if self.has_alpha and np.ptp(self.stored[..., -1]) > 0:
            alpha = np.dstack([_stretched(finite(self.upright[..., -1]))] * 3)
            yield 255 - cv2.multiply(255 - rgb, alpha, scale=1 / 255)
            yield 255 - alpha

    def _grey(self, colour: Array) -> Array:
        if self.colours == "grey":
            return np.ascontiguousarray(colour[..., 0])
        if self.colours == "rgb":
            return cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
        inks = cv2.cvtColor(colour, cv2.COLOR_RGBA2GRAY)
        return cv2.multiply(255 - inks, 255 - colour[..., 3], scale=1 / 255)

    def _turned(self, grey: Array) -> Array:
        return turned(grey, self.orientation)


def turned(plane: Array, orientation: int) -> Array:
    """One channel upright. OpenCV does that several times as fast as a copy of NumPy's view."""
    transposed, rows, columns = _TURNS[orientation]
    plane = cv2.transpose(plane) if transposed else plane
    if rows == columns == 1:
        return plane
    return cv2.flip(plane, -1 if rows == columns else int(columns < 0))


def copy_where(target: Array, values: Array, where: Array) -> None:
    """Into H×W or H×W×C samples, under an H×W mask. OpenCV does the usual case far faster."""
    has_plain_rows = target[0].flags.c_contiguous and target.strides[0] > target.strides[1] > 0
    if target.dtype == values.dtype == np.uint8 and target.shape == values.shape and has_plain_rows:
        cv2.copyTo(values, where.view(np.uint8), target)
    else:
        np.copyto(target, values, where=where.reshape(where.shape + (1,) * (target.ndim - 2)) > 0)


def finite(samples: Array) -> Array:
    """Floats as float32, with 0 for NaN and infinity. Integers as they are."""
    if samples.dtype.kind != "f":
        return samples
    return np.nan_to_num(samples.astype(np.float32), posinf=0, neginf=0)


def _usual_range(samples: Array) -> Array:
    """Where most distinct values lie, apart from hot pixels and a "no data" value."""
    values = np.unique(samples).astype(np.float64)
    for _ in range(3):
        if len(values) > 2 and (gaps := np.diff(values)).max() > gaps.sum() / 2:
            values = max(np.split(values, [gaps.argmax() + 1]), key=len)
    return np.asarray(values[[len(values) // 200, -1 - len(values) // 200]])


def _stretches(samples: Array) -> Iterator[Array]:
    """Deep samples at 8 bits: any narrow ranges that most of them lie in, and then all."""
    step = max(round((samples.size / 1e6) ** 0.5), 1)
    some, span = samples[::step, ::step], float(samples.max()) - float(samples.min())
    # A lamp, or hot pixels of many values, pass for usual values. They are few as pixels.
    by_count = (np.quantile(some, (share, 1 - share), method="lower") for share in (0.001, 0.01))
    for usual in chain([_usual_range(some)], by_count):
        if 0 < (narrow := float(usual[1]) - float(usual[0])) < span / 3:
            yield _stretched(np.clip(samples, *usual.astype(samples.dtype)))
            span = narrow
    yield _stretched(samples)


def _stretched(samples: Array) -> Array:
    """Darkest to lightest as 0 to 255: deep files often use a small part of their range."""
    low, high = float(samples.min()), float(samples.max())
    gain = 255 / (high - low) if high > low else 0.0
    return cv2.convertScaleAbs(samples, alpha=gain, beta=-low * gain).reshape(samples.shape)
