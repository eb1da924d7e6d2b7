import cv2
import numpy as np
import pytest

from unsee.core import polygons


def test_an_outline_on_the_border_is_not_turned_inside_out():
    points = [(466.57312, 0), (572.20264, 3.5527137e-15), (605.8952, 118.393974)]
    points += [(615.28015, 151.37222), (441.7404, 200.75818), (390.74927, 21.577955)]
    outline = np.float32(points)
    assert cv2.contourArea(polygons.clipped(outline, (1280, 720))) == cv2.contourArea(outline)


def test_shared_areas_agree_with_counting_pixels():
    rng = np.random.default_rng(0)
    for _ in range(200):
        # On a coarse grid, many corners and edges coincide.
        pair = [
            polygons.hull(100 * rng.integers(0, 5, (6, 2)))[:: rng.choice([1, -1])] for _ in "ab"
        ]
        masks = [cv2.fillPoly(np.zeros((401, 401), np.uint8), [np.int32(one)], 1) for one in pair]
        assert polygons.shared_area(*pair) == pytest.approx((masks[0] & masks[1]).sum(), abs=1000)
