"""Finding the codes in an original, and trying to read them in its output."""

import hashlib

import cv2
import numpy as np
import zxingcpp

from unsee.audit.attacks.cases import Detection
from unsee.core.arrays import Array
from unsee.detectors.codes import decoder
from unsee.detectors.codes.decoder import decoded

SQUARE, STRIP = (128, 128), (32, 512)
"""The heights and widths that codes are straightened to."""
_MARGIN = 0.11
_SQUARES = ("QR", "DataMatrix", "Aztec")
_MOST_FOR_OPENCV = 2_200_000  # pixels


def _hashed(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def reads(grey: Array, payload: bytes) -> bool:
    """Whether either decoder gets this very payload."""
    for binarizer in (zxingcpp.Binarizer.LocalAverage, zxingcpp.Binarizer.FixedThreshold):
        if any(_hashed(c.text) == payload for c in decoded(grey, binarizer=binarizer)):
            return True
    if grey.size > _MOST_FOR_OPENCV:
        return False
    try:
        return _hashed(cv2.QRCodeDetector().detectAndDecode(grey)[0]) == payload
    except (cv2.error, UnicodeDecodeError):  # it stumbles over what only resembles a code
        return False


def _straightened(both: Array, code: zxingcpp.Barcode) -> Array:
    corners = decoder.corners(code)
    height, width = SQUARE if any(name in code.format.name for name in _SQUARES) else STRIP
    along, down = corners[1] - corners[0], corners[3] - corners[0]
    if np.linalg.norm(down) < 2:  # a barcode that was read along one line
        corners[2:] += 2 * np.array([-along[1], along[0]]) / (np.linalg.norm(along) + 1e-6)
    unit = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (1 - 2 * _MARGIN) + _MARGIN
    fine = int(np.clip(np.linalg.norm(along) // width, 0, 3)) + 1  # against aliasing
    size = width * fine, height * fine
    warp = cv2.getPerspectiveTransform(corners, (unit * size).astype(np.float32))
    flat = cv2.warpPerspective(
        both, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.resize(flat, (width, height), interpolation=cv2.INTER_AREA)


def detected(
    original: Array, output: Array, released: Array, outlines: list[Array]
) -> list[Detection]:
    """The codes that decode in the original. If it has boxes, only those inside one.

    `output` is `released` at the original's size, which can spoil a code that decodes.
    """
    before, after = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (original, output))
    unscaled = (
        [] if released.shape == output.shape else [cv2.cvtColor(released, cv2.COLOR_RGB2GRAY)]
    )
    detections = []
    for code in decoded(before):
        centre = decoder.corners(code).mean(0).tolist()
        if not outlines or any(cv2.pointPolygonTest(o, centre, False) >= 0 for o in outlines):
            payload, crops = _hashed(code.text), _straightened(np.dstack([after, before]), code)
            views = after, *unscaled, np.ascontiguousarray(crops[..., 0])
            detections.append(Detection(payload, crops, any(reads(v, payload) for v in views)))
    return detections
