"""Setting a drawn face into a picture, through an oval that is opaque over all of the face."""

from collections.abc import Sequence

import cv2
import numpy as np

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas, copy_where, finite
from unsee.detectors.faces.alignment import Pose

# In shares of the frame's side. The oval takes in the hair line, the ears and a dropped jaw.
_MIDDLE, _ACROSS, _DOWN = 0.06j, 0.35, 0.395
_SQUARENESS = 2.4
_OUTER = 1.14  # times the oval: where the drawn face has faded out
_COARSE = 48  # cells of the frame, in which the light is matched
_MATCHING = 1.6  # cells over which it is


def radii(pose: Pose, points: Array) -> Array:
    """Below 1 inside the oval."""
    own = pose.inside(points) - _MIDDLE
    sums = np.abs(own.real / _ACROSS) ** _SQUARENESS + np.abs(own.imag / _DOWN) ** _SQUARENESS
    return np.asarray(sums ** (1 / _SQUARENESS))


def outline(pose: Pose) -> Array:
    """N×2, round all that is changed."""
    ways = np.exp(2j * np.pi * np.arange(32) / 32)
    rim = _MIDDLE + ways * 1.01 * _OUTER / radii(Pose(-_MIDDLE, 1), ways)
    points = pose.centre + pose.side * rim
    return np.column_stack([points.real, points.imag])


def _grid(width: int, height: int) -> Array:
    across, down = (np.arange(n, dtype=np.float32) + 0.5 for n in (width, height))
    return np.asarray(across + 1j * down[:, None])


def _points(pose: Pose, pixels: int) -> Array:
    """Those of the picture, for the pixels of a crop."""
    return pose.centre + pose.side * (_grid(pixels, pixels) / pixels - (1 + 1j) / 2)


def _is_others(own: Array, points: Array, others: Sequence[Pose]) -> Array:
    """Where ovals overlap, each pixel goes to the face that it is most inside."""
    nearest = np.min([np.full(own.shape, np.inf), *(radii(one, points) for one in others)], axis=0)
    return np.asarray(nearest < np.minimum(own, 1))


def crop(rgb: Array, pose: Pose, pixels: int, others: Sequence[Pose]) -> Array:
    """What the channel sees. No other face shows in it, since only this one's secret is erased."""
    seen, points = pose.crop(rgb, pixels), _points(pose, pixels)
    seen[_is_others(radii(pose, points), points, others)] = 128
    return seen


def _matched(drawn: Array, rgb: Array, pose: Pose, others: Sequence[Pose], hidden: Array) -> Array:
    """Near the seam it takes on the colours beyond it, from pixels that stay in view anyway."""
    points = _points(pose, _COARSE)
    nearest = np.min([radii(one, points) for one in (pose, *others)], axis=0)
    is_open = (nearest > 1.08) & (pose.crop(hidden, _COARSE) == 0)
    weights = is_open.astype(np.float32)
    coarse = cv2.resize(drawn, (_COARSE, _COARSE), interpolation=cv2.INTER_AREA)
    apart = (pose.crop(rgb, _COARSE).astype(np.float32) - coarse) * weights[..., None]
    sums, shares = (cv2.GaussianBlur(layer, (0, 0), _MATCHING) for layer in (apart, weights))
    change = cv2.resize(sums / (shares[..., None] + 0.03), drawn.shape[:2])
    return np.asarray((drawn + change).clip(0, 255))


def blend(
    canvas: Canvas, rgb: Array, pose: Pose, drawn: Array, others: Sequence[Pose], hidden: Array
) -> None:
    """In place. `rgb` is the canvas as it was, and `hidden` masks what is about to be covered."""
    rim = outline(pose)
    box = np.concatenate([np.floor(rim.min(axis=0)), np.ceil(rim.max(axis=0))]).astype(int)
    [(left, top, right, bottom)] = boxes.grown(box[None], 0, canvas.size).clip(0)
    points = _grid(right - left, bottom - top) + complex(left, top)
    own = radii(pose, points)
    fading = ((_OUTER - own) / (_OUTER - 1)).clip(0, 1) * ~_is_others(own, points, others)
    shares = (fading * fading * (3 - 2 * fading))[..., None]
    face = _matched(drawn, rgb, pose, others, hidden)
    pixels = min(len(drawn), round(1.3 * abs(pose.side)))
    face = cv2.warpAffine(
        cv2.resize(face, (pixels, pixels), interpolation=cv2.INTER_AREA),
        pose.matrix(pixels) - [(0, 0, left), (0, 0, top)],
        own.shape[::-1],
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    under = canvas.upright[top:bottom, left:right]
    mixed = canvas.samples(face.clip(0, 255)) * shares + finite(under) * (1 - shares)
    copy_where(under, canvas.fitted(mixed), fading > 0)
