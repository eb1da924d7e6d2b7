"""What zxing-cpp, OpenCV and RapidOCR find, for comparison."""

from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.codes.decoder import corners, decoded


def by_zxing(grey: Array) -> list[Array]:
    return [corners(code) for code in decoded(grey)]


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


@cache
def _ocr() -> Any:
    from rapidocr import RapidOCR

    engine = {"intra_op_num_threads": 1, "enable_cpu_mem_arena": True}
    settings = {f"EngineConfig.onnxruntime.{name}": value for name, value in engine.items()}
    return RapidOCR(params={"Global.log_level": "critical", **settings})


def by_ocr(path: Path) -> list[tuple[str, Array]]:
    """Lines with their corners, from RapidOCR's own pipeline, as an app would read them."""
    result = _ocr()(str(path))
    return list(zip(result.txts, result.boxes, strict=True)) if result.txts else []
