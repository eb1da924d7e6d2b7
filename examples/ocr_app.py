"""unsee in front of an OCR app: the app reads the menu, and never gets the card.

pip install ".[text]"
unsee demo
python examples/ocr_app.py unsee-demo/menu-before.png
"""

import sys
from pathlib import Path

import unsee

_SHIELD = unsee.load(kinds=["pii", "codes"])


def untrusted_app(picture: bytes) -> list[str]:
    """Stands for a translation app, or for the request that uploads a picture to one."""
    from rapidocr import RapidOCR  # after unsee, which switches ONNX Runtime's telemetry off

    return list(RapidOCR(params={"Global.log_level": "critical"})(picture).txts or ())


def shielded_app(picture: bytes) -> list[str]:
    """If unsee cannot filter the picture it raises, and the app gets nothing."""
    return untrusted_app(_SHIELD.apply(picture).picture)


if __name__ == "__main__":
    print(*shielded_app(Path(sys.argv[1]).read_bytes()), sep="\n")
