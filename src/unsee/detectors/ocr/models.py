"""The two PP-OCR networks in RapidOCR's wheel.

They are run from here, since RapidOCR's own pipeline shrinks large pictures and turns no line by
less than a quarter. Nothing is downloaded.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError

DETECTOR, READER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"


@cache
def session(name: str) -> onnxruntime.InferenceSession:
    package = find_spec("rapidocr")
    path = Path(package.origin if package and package.origin else "").parent / "models" / name
    if package is None or not path.is_file():
        raise UnseeError(f"text needs RapidOCR 3.10 with its {name}: pip install 'unsee[text]'")
    return networks.session(path.read_bytes())


def load() -> None:
    session(DETECTOR)
    session(READER)


@cache
def alphabet() -> list[str]:
    """By the reader's classes. The first is "no character here"."""
    listed: str = session(READER).get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.splitlines(), " "]


def run(name: str, rgb: Array) -> Array:
    batch = np.array(rgb.transpose(2, 0, 1)[None, ::-1], np.float32, order="C")
    batch /= 127.5
    batch -= 1
    return np.asarray(session(name).run(None, {"x": batch})[0][0])
