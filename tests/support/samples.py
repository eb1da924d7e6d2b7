"""A picture of each built-in kind's secret. A new kind adds one here, and gets every check."""

import cv2
import numpy as np
import skimage.data
from pictures import BOX, photo
from writing import written


def codes():
    mask = np.zeros((300, 400), bool)
    mask[BOX] = True
    return photo(), mask


def faces():
    picture = cv2.resize(skimage.data.astronaut()[:300, 40:440], (200, 150), None, 0, 0, 3)
    mask = np.zeros(picture.shape[:2], bool)
    mask[42:84, 76:108] = True
    return picture, mask


def pii():
    picture, item, _ = written("Please ask ⟦anna@example.org⟧", canvas=(340, 70))
    return np.array(picture), np.asarray(item) > 64


SAMPLES = {"codes": codes, "faces": faces, "text": pii, "pii": pii}
"""Each gives an H×W×3 uint8 picture of even size, and the mask of what must be covered in it."""
