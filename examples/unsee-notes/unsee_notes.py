"""Yellow sticky notes, on which people keep their passwords.

With this package installed beside unsee, `unsee hide desk.jpg --kinds codes,notes` covers them.
"""

from collections.abc import Iterator

import cv2
import numpy as np


class StickyNotes:
    name = "notes"
    description = "yellow sticky notes"
    fill = "#ffe86e"
    margin = 0.05

    def detect(self, picture: np.ndarray) -> Iterator[np.ndarray]:
        yellow = cv2.inRange(
            cv2.cvtColor(picture, cv2.COLOR_RGB2HSV), (22, 90, 170), (34, 255, 255)
        )
        outlines, _ = cv2.findContours(yellow, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for outline in outlines:
            if cv2.contourArea(outline) > 400:
                yield cv2.boxPoints(cv2.minAreaRect(outline))
