"""A small network that sets a face's frame exactly. It is trained with the filter, and in its file.

YuNet's landmarks show only a fraction of a head's tilt. They also move with a smile, so the place
and size of a face that was redrawn by them would tell of it.
"""

import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.detectors.faces import alignment
from unsee.detectors.faces.alignment import Face, Pose
from unsee.transforms import redrawing

GRAPH = "aligner.onnx"
SIDE, VIEW = 40, Pose(0.05j, 0.74)
"""It sees so many pixels of this part of a frame, and gives the offset to the right frame."""
_STEPS = 4
_MIRRORED = np.array([-1, 1, 1, -1])
_MOST = np.array([0.15, 0.15, 0.3, 0.6])
_AGREES = 0.2  # the most distance from the frame that the landmarks give, once it is upright


class Aligner:
    """Safe to call from several threads at once."""

    def __init__(self, graph: bytes) -> None:
        self._session = networks.session(graph)
        self._offset(np.zeros((SIDE, SIDE, 3), np.uint8), Pose(0, SIDE))

    def _offset(self, rgb: Array, pose: Pose) -> Array:
        seen = Pose(pose.centre + pose.side * VIEW.centre, pose.side * VIEW.side).crop(rgb, SIDE)
        both = redrawing.encoded(np.stack([seen, seen[:, ::-1]]))
        [offsets] = self._session.run(None, {redrawing.INPUT: both})
        if offsets.shape != (2, 4) or not np.isfinite(offsets).all():
            raise UnseeError("the filter's aligner does not give a frame")
        return np.asarray(((offsets[0] + offsets[1] * _MIRRORED) / 2).clip(-_MOST, _MOST))

    def pose(self, rgb: Array, face: Face) -> Pose | None:
        """None if the face cannot be aligned."""
        pose, size = face.pose, rgb.shape[1::-1]
        if pose.fills(size):
            return Pose.filling(size)
        for _ in range(_STEPS):
            pose = pose.moved(self._offset(rgb, pose))
        again = alignment.looked(rgb, pose)
        is_sound = again and again.can_be_aligned and pose.distance(again.pose) < _AGREES
        return pose if is_sound else None
