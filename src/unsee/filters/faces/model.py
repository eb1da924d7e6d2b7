"""Getting YuNet: from the user's folder, from the cache, or once from Hugging Face."""

import hashlib
import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from unsee.errors import UnseeError

NAME = "face_detection_yunet_2023mar.onnx"
_PLACE = f"opencv/face_detection_yunet/resolve/main/{NAME}"
_HUB = "https://huggingface.co"
_SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
_MOST_BYTES = 2**20


def _missing(cause: str) -> UnseeError:
    return UnseeError(
        f"the face model {cause}. Save {_HUB}/{_PLACE} in a folder,"
        " and set UNSEE_MODELS to that folder"
    )


def _is_sound(graph: bytes) -> bool:
    return hashlib.sha256(graph).hexdigest() == _SHA256


def _downloaded() -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise _missing("is not here yet, and HF_HUB_OFFLINE forbids a download")
    hub = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
    try:
        with urlopen(f"{hub}/{_PLACE}", timeout=20) as reply:
            graph: bytes = reply.read(_MOST_BYTES)
    except (OSError, ValueError, HTTPException) as error:
        raise _missing(f"cannot be downloaded ({error})") from None
    if not _is_sound(graph):
        raise _missing("that was downloaded has the wrong SHA-256")
    return graph


def _keep(graph: bytes, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(graph)
        Path(file.name).replace(path)
    except OSError as error:
        raise _missing(f"cannot be kept in {path.parent} ({error.strerror})") from None


def graph() -> bytes:
    """The ONNX file, checked against its hash. With UNSEE_MODELS set, nothing is downloaded."""
    if folder := os.environ.get("UNSEE_MODELS"):
        path = Path(folder).expanduser() / NAME
        try:
            given = path.read_bytes()
        except OSError as error:
            raise _missing(f"cannot be read at {path} ({error.strerror})") from None
        if not _is_sound(given):
            raise _missing(f"at {path} has the wrong SHA-256")
        return given
    path = user_cache_path("unsee", appauthor=False) / NAME
    if path.is_file() and _is_sound(cached := path.read_bytes()):
        return cached
    _keep(fetched := _downloaded(), path)
    return fetched
