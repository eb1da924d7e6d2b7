"""PNG, still or animated."""

from unsee.io.pictures.formats.png import animation, chunks, still
from unsee.io.pictures.picture import Picture


def read(data: bytes) -> Picture:
    is_animated = any(name == b"acTL" for name, _ in chunks.split(data))
    return animation.read(data) if is_animated else still.read(data)


def write(picture: Picture) -> bytes:
    return animation.write(picture) if len(picture.frames) > 1 else still.write(picture)
