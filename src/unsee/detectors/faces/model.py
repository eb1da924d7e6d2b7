"""Getting YuNet: from the user's folder, from the cache, or once from Hugging Face."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from unsee.core import files
from unsee.core.errors import UnseeError

NAME = "face_detection_yunet_2023mar.onnx"
_REPOSITORY = "opencv/face_detection_yunet"
_REVISION = "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"
_SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
_MOST_BYTES = 2**20
_PATIENCE = 10  # seconds for the hub's first answer


def _missing(cause: str) -> UnseeError:
    return UnseeError(
        f"the face model {cause}. Save https://huggingface.co/{_REPOSITORY}/resolve/{_REVISION}/"
        f"{NAME} in a folder, and set UNSEE_MODELS to that folder"
    )


def _is_sound(graph: bytes) -> bool:
    return hashlib.sha256(graph).hexdigest() == _SHA256


def _cached(path: Path) -> bytes | None:
    with suppress(OSError):
        if _is_sound(graph := path.read_bytes()):
            return graph
    return None


def _download(*, force: bool) -> bytes:
    """With no telemetry, no token and no Xet client, whatever the calling program has set."""
    from unittest import mock

    import huggingface_hub as hub
    from huggingface_hub import constants

    with mock.patch.multiple(constants, HF_HUB_DISABLE_TELEMETRY=True, HF_HUB_DISABLE_XET=True):
        # This fails at once without a network, where the download would retry for minutes.
        url = hub.hf_hub_url(_REPOSITORY, NAME, revision=_REVISION)
        if (hub.get_hf_file_metadata(url, token=False, timeout=_PATIENCE).size or 0) > _MOST_BYTES:
            raise ValueError("the file there is too large to be it")
        path = hub.hf_hub_download(
            _REPOSITORY, NAME, revision=_REVISION, token=False, force_download=force
        )
    return Path(path).read_bytes()


def _from_hub(copy: Path) -> bytes:
    from huggingface_hub import constants, try_to_load_from_cache

    try:
        found = try_to_load_from_cache(_REPOSITORY, NAME, revision=_REVISION)
        if isinstance(found, str) and (graph := _cached(Path(found))):
            return graph
        graph = None if constants.HF_HUB_OFFLINE else _download(force=isinstance(found, str))
    except Exception as error:  # the hub's client has errors of many classes
        if isinstance(error, OSError) and error.filename:
            cause = f"cannot be kept in {constants.HF_HUB_CACHE} ({error.strerror})"
        else:
            told = str(error).partition("\n")[0] or type(error).__name__
            cause = f"cannot be downloaded from {constants.ENDPOINT} ({told})"
        raise _missing(cause) from None
    if graph is None:
        damaged = found if isinstance(found, str) else os.path.lexists(copy) and copy
        state = f"at {damaged} is damaged" if damaged else "is not here yet"
        raise _missing(f"{state}, and HF_HUB_OFFLINE forbids a download")
    if not _is_sound(graph):
        raise _missing("that was downloaded has the wrong SHA-256")
    return graph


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
    # A copy of our own spares later runs the import of the hub's client, which is slow.
    copy = user_cache_path("unsee", appauthor=False) / NAME
    if cached := _cached(copy):
        return cached
    fetched = _from_hub(copy)
    with suppress(UnseeError):
        files.write(copy, fetched, overwrite=True)
    return fetched
