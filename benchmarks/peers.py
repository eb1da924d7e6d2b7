"""What zxing-cpp and OpenCV find, for comparison."""

import cv2
import numpy as np
import zxingcpp

from unsee.arrays import Array
from unsee.filters.codes.decoder import corners


def by_zxing(grey: Array) -> list[Array]:
    return [corners(code) for code in zxingcpp.read_barcodes(grey)]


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
