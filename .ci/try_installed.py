"""Hides a photo, a clip and a live feed with the installed command, and checks the outputs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import av
import numpy as np
import zxingcpp
from PIL import Image


def unsee(*words: object) -> int:
    return subprocess.call([Path(sys.executable).with_name("unsee"), *map(str, words)])


def write_clip(path: Path, picture: Image.Image) -> None:
    with av.open(path, "w") as file:
        track = file.add_stream("libx264", 25)
        track.width, track.height = picture.size
        for _ in range(10):
            file.mux(track.encode(av.VideoFrame.from_image(picture)))
        file.mux(track.encode(None))


def codes_in(path: Path) -> list[int]:
    """For each frame. FFmpeg reads pictures too."""
    with av.open(path) as file:
        greys = (frame.to_ndarray(format="gray") for frame in file.decode(video=0))
        return [len(zxingcpp.read_barcodes(np.ascontiguousarray(grey))) for grey in greys]


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    photo, clip = folder / "photo.jpg", folder / "clip.mp4"
    assert unsee("demo", "-o", folder) == 0
    Image.open(folder / "before.png").save(photo, quality=95)
    write_clip(clip, Image.open(photo))
    assert unsee("scan", photo, clip) == 1
    assert unsee("hide", photo, clip) == 0
    assert unsee("live", clip, "--to", folder / "live.mp4") == 0
    assert all(codes_in(photo) + codes_in(clip))
    assert codes_in(folder / "photo.unsee.jpg") + codes_in(folder / "clip.unsee.mp4") == [0] * 11
    assert set(codes_in(folder / "live.mp4")) == {0}
print(f"The wheel works on Python {sys.version.split()[0]} with PyAV {av.__version__}.")
