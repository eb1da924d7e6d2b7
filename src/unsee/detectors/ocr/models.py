"""The two PP-OCR networks in RapidOCR's wheel.

They are run from here, since RapidOCR's own pipeline shrinks large pictures and turns no line by
less than a quarter. Nothing is downloaded.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from unsee.core import graphs, networks
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.detectors.ocr import skimmer

DETECTOR, READER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
IDEOGRAPHS = "\u2e80"
"""The first character of the Chinese and Japanese scripts."""
_NEGLIGIBLE = 1e-12


def _model(name: str) -> Any:
    package = find_spec("rapidocr")
    path = Path(package.origin if package and package.origin else "").parent / "models" / name
    if package is None or not path.is_file():
        raise UnseeError(f"text needs RapidOCR 3.10 with its {name}: pip install 'unsee[text]'")
    model = graphs.for_any_size(path.read_bytes())
    # Dead channels give subnormal numbers, on which some processors spend most of their time.
    for tensor in model.graph.initializer:
        if tensor.data_type == graphs.FLOAT and tensor.raw_data:
            weights = np.frombuffer(tensor.raw_data, "<f4")
            if (is_tiny := np.abs(weights) < _NEGLIGIBLE).any():
                tensor.raw_data = (weights * ~is_tiny).tobytes()
    return model


@cache
def session(name: str) -> onnxruntime.InferenceSession:
    return networks.session(_model(name).SerializeToString())


def load() -> None:
    for name in (DETECTOR, READER):
        session(name)
    skimmer.session()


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
