"""What zxing-cpp, OpenCV, RapidOCR and Presidio find, for comparison."""

from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks import commands
from unsee.core.arrays import Array
from unsee.detectors.codes.decoder import corners, decoded

_PRESIDIO = """
import pathlib, sys, tldextract
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # or it goes online
from PIL import Image
from presidio_image_redactor import ImageRedactorEngine
engine = ImageRedactorEngine()
for path in map(pathlib.Path, sys.argv[2:]):
    redacted = engine.redact(Image.open(path), (255, 0, 255))
    redacted.save(pathlib.Path(sys.argv[1]) / path.name, "PNG", compress_level=1)
"""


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


def presidio(outputs: Path, pictures: list[Path]) -> list[object]:
    """The command that paints their items with Presidio's image redactor, at its defaults."""
    return [commands.peer("python"), "-c", _PRESIDIO, outputs, *pictures]
