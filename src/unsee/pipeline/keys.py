"""The secret key that decoys are drawn under. It is never in a filter file."""

import secrets
from pathlib import Path

from unsee.core import files
from unsee.core.errors import UnseeError, cause

LEAST_BYTES, _MOST_BYTES = 16, 2**16


def default_path() -> Path:
    import platformdirs

    return platformdirs.user_config_path("unsee", appauthor=False) / "key"


def checked(key: bytes) -> bytes:
    """Space round a key does not count, so an editor's last line break changes nothing."""
    length = len(key.strip() if key.isascii() else key)  # random bytes may end in a space by chance
    if not LEAST_BYTES <= length <= _MOST_BYTES:
        raise UnseeError(f"a key must have from {LEAST_BYTES} to {_MOST_BYTES:,} bytes")
    return key.strip().ljust(LEAST_BYTES, b"\1")


def _make(path: Path) -> None:
    """Whole or not at all, and for its owner alone. Of two processes at once, the first wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        key = f"{secrets.token_hex(32)}\n".encode()
        files.write(path, key, overwrite=False, mode=files.PRIVATE)
    except UnseeError:
        if not path.exists():
            raise


def read(path: Path | None) -> bytes:
    """The key in this file or, without one, the user's own. A file that is missing is made."""
    path = path or default_path()
    try:
        if not path.exists():
            _make(path)
        with path.open("rb") as file:
            return checked(file.read(_MOST_BYTES + 1))
    except OSError as error:
        raise UnseeError(f"cannot read or make the key {path}: {cause(error)}") from None
    except UnseeError as error:
        raise UnseeError(f"cannot use the key {path}: {error}") from None
