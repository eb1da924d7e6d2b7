"""Moving a drawn face with the head, from one frame to the next.

Fresh noise in each frame would average away, and one noise for all would show a smile begin. So a
face is drawn once. It is not moved by its landmarks either, since those move with the smile.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.faces.alignment import Pose

_PIXELS = 96
_BROW = np.s_[14:48, 26:70]  # the hair line, the forehead and the eyebrows
_LEAST_POINTS = 5
_STRAYED = 0.04  # of the frame's side: further from its landmarks, it is set on them again
_SAME_PLACE = 0.4
_CUT = 0.12  # of white: a mean change of the frame's coarse picture that no movement makes
_PATIENCE = 60  # frames for which a face that is out of sight is remembered


def _look(rgb: Array, pose: Pose) -> Array:
    return cv2.cvtColor(pose.crop(rgb, _PIXELS), cv2.COLOR_RGB2GRAY)


def _motion(before: Array, after: Array) -> Array:
    """As an offset, by optical flow. It is zero where too little can be followed."""
    where = np.zeros_like(before)
    where[_BROW] = 1
    starts = cv2.goodFeaturesToTrack(before, 40, 0.02, 3, mask=where)
    if starts is None or len(starts) < _LEAST_POINTS:
        return np.zeros(4)
    ends = cv2.calcOpticalFlowPyrLK(before, after, starts, starts.copy(), winSize=(11, 11))[0]
    matrix, agree = cv2.estimateAffinePartial2D(
        starts - _PIXELS / 2, ends - _PIXELS / 2, ransacReprojThreshold=0.7
    )
    if matrix is None or agree.sum() < _LEAST_POINTS:
        return np.zeros(4)
    return Pose(0, 1).offset(Pose(complex(*matrix[:, 2]) / _PIXELS, complex(*matrix[:, 0])))


@dataclass(eq=False)
class Track:
    pose: Pose
    drawn: Array
    is_whole: bool
    """The picture is the face's frame, and all of it is redrawn."""
    look: Array
    seen: int
    """The frame that it was last in."""

    @classmethod
    def of(cls, rgb: Array, pose: Pose, drawn: Array, number: int, *, is_whole: bool) -> "Track":
        return cls(pose, drawn, is_whole, _look(rgb, pose), number)

    def is_recent(self, number: int) -> bool:
        return number - self.seen <= _PATIENCE

    def follows(self, rgb: Array, found: Pose, number: int) -> bool:
        """Move it to the face that was found, if that is its own."""
        if self.seen == number or self.pose.distance(found) > _SAME_PLACE:
            return False
        pose = self.pose
        if not self.is_whole:
            pose = pose.moved(_motion(self.look, _look(rgb, pose)))
            pose = pose if pose.distance(found) < _STRAYED else found
        look = _look(rgb, pose)
        old, new = (
            cv2.resize(one, (6, 6), interpolation=cv2.INTER_AREA) for one in (self.look, look)
        )
        if cv2.absdiff(old, new).mean() > _CUT * 255:
            return False
        self.pose, self.look, self.seen = pose, look, number
        return True
