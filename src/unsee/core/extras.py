"""Naming the command that installs what is missing."""

from importlib.util import find_spec

from unsee.core.errors import UnseeError

_TRAIN = ("torch", "onnx", "scipy", "sklearn", "matplotlib", "jinja2", "charset_normalizer")
_NEEDS = {
    "text": ("rapidocr", "stdnum", "phonenumbers", "regex"),
    "serve": ("fastapi", "uvicorn", "python_multipart"),
    "ray": ("ray",),
    "remote": ("fsspec",),
    "camera": ("pyvirtualcam",),
}


def has(extra: str) -> bool:
    return all(map(find_spec, _NEEDS[extra]))


def check(extra: str, purpose: str, needed: tuple[str, ...] = ()) -> None:
    if missing := [name for name in needed or _NEEDS[extra] if find_spec(name) is None]:
        raise UnseeError(f"{purpose} needs {', '.join(missing)}: pip install 'unsee[{extra}]'")


def check_train(purpose: str, needed: tuple[str, ...] = _TRAIN) -> None:
    check("train", purpose, needed)
