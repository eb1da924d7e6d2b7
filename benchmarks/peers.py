"""What zxing-cpp and OpenCV find, for comparison."""

import cv2
import numpy as np
import zxingcpp

from unsee.arrays import Array


def by_zxing(grey: Array) -> list[Array]:
    places = [code.position for code in zxingcpp.read_barcodes(grey)]
    corners = [(p.top_left, p.top_right, p.bottom_right, p.bottom_left) for p in places]
    return [np.array([(c.x, c.y) for c in four], np.float32) for four in corners]


def by_opencv(grey: Array) -> list[Array]:
    """Both QR detectors and the barcode detector. None has to decode what it finds."""
    outlines = []
    for detector in (
        cv2.QRCodeDetector(),
        cv2.QRCodeDetectorAruco(),
        cv2.barcode.BarcodeDetector(),
    ):
        found, points = detector.detectMulti(grey)
        outlines += list(np.reshape(points, (-1, 4, 2))) if found else []
    return outlines
