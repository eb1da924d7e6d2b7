"""A picture of each built-in kind's secret. A new kind adds one here, and gets every check."""

import cv2
import numpy as np
import skimage.data
from pictures import BOX, photo
from writing import written

from unsee.demo import street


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


def plates():
    picture = np.array(street.draw())[230:590, 60:500]
    mask = np.zeros(picture.shape[:2], bool)
    mask[193:219, 156:278] = True
    return picture, mask


def people():
    picture = cv2.resize(skimage.data.astronaut(), (256, 256), None, 0, 0, 3)
    mask = np.zeros(picture.shape[:2], bool)
    mask[18:90, 92:135] = mask[110:220, 45:150] = True
    return picture, mask


SAMPLES = {one.__name__: one for one in (codes, faces, pii, plates, people)} | {"text": pii}
"""Each gives an H×W×3 uint8 picture of even size, and the mask of what must be covered in it."""
