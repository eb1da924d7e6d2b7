"""New palettes, built from the finished pixels.

The old palette is never reused: its unused and its repeated entries can hold a secret.
"""

import numpy as np
from PIL import Image

from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.regions import mask
from unsee.io.pictures.picture import Frame

SIZE = 256
_TOLERABLE = 12  # levels by which a fill may be off, on average, for the sake of staying indexed


def packed(frame: Frame) -> Array:
    """H×W uint32, one RGBA colour in each. Every fully transparent pixel is 0."""
    samples = frame.canvas.stored
    rgba = np.full((*samples.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = samples[..., : 3 if frame.canvas.colours == "rgb" else 1]
    if frame.canvas.has_alpha:
        rgba[..., 3] = samples[..., -1]
        rgba[rgba[..., 3] == 0] = 0
    return rgba.view(np.uint32)[..., 0]


def unpacked(colours: Array) -> Array:
    return np.ascontiguousarray(colours)[..., None].view(np.uint8)


def filled(frame: Frame) -> Array:
    """H×W bool, as stored: the pixels that a fill made."""
    stored = frame.canvas.stored
    marks = Canvas(np.zeros((*stored.shape[:2], 1), bool), "grey", frame.canvas.orientation)
    marks.upright[..., 0] = mask(frame.filled, *marks.upright.shape[:2])
    return marks.stored[..., 0]


def _representatives(colours: Array, count: int) -> Array:
    """Up to `count` colours that stand well for these. The commonest is kept exactly."""
    distinct, uses = np.unique(colours, return_counts=True)
    if len(distinct) <= count:
        return distinct
    chosen = [distinct[uses.argmax()]][:count]
    values = unpacked(distinct).astype(np.float32)
    errors = np.full(len(distinct), np.inf)
    while len(chosen) < count:
        errors = np.minimum(errors, ((values - unpacked(chosen[-1])) ** 2).sum(axis=1))
        chosen.append(distinct[(errors * np.sqrt(uses)).argmax()])
    return np.array(chosen, np.uint32)


def indexed(colours: Array, exact: Array) -> tuple[Array, Array] | None:
    """Indices and a palette for packed colours, or None if those marked `exact` do not fit."""
    palette = np.unique(colours[exact])
    if len(palette) > SIZE:
        return None
    loose = colours[~exact]
    new = loose[~np.isin(loose, palette)]
    palette = np.union1d(palette, _representatives(new, SIZE - len(palette)))
    indices = np.searchsorted(palette, colours).astype(np.uint8)
    distinct, which = np.unique(loose, return_inverse=True)
    entries = unpacked(palette).astype(np.float64) * (1, 1, 1, 8)  # opaque must stay opaque
    nearest = [
        ((entries**2).sum(axis=1) - 2 * (part * (1, 1, 1, 8)) @ entries.T).argmin(axis=1)
        for part in np.array_split(unpacked(distinct), len(distinct) // 4096 + 1)
    ]
    indices[~exact] = np.concatenate(nearest)[which]
    return indices, palette


def image(indices: Array, palette: Array) -> Image.Image:
    made = Image.frombytes("P", indices.shape[::-1], indices.tobytes())
    entries = unpacked(palette)
    made.putpalette(entries[:, :3].tobytes())
    if (entries[:, 3] < 255).any():
        made.info["transparency"] = entries[:, 3].tobytes()
    return made


def faithful(frame: Frame) -> Image.Image | None:
    """The frame as a palette image, unless the palette has no room for the fill's colours."""
    colours, loose = packed(frame), filled(frame)
    if (found := indexed(colours, ~loose)) is None:
        return None
    indices, palette = found
    errors = np.abs(unpacked(palette[indices[loose]]).astype(int) - unpacked(colours[loose]))
    return image(*found) if not loose.any() or errors.max(axis=1).mean() <= _TOLERABLE else None
