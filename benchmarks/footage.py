"""Seeded clips with known secrets: codes in moving scenes, and a scrolling terminal."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import av
import cv2
import numpy as np
import zxingcpp
from PIL import Image

from benchmarks import sets
from benchmarks.documents import scoring
from benchmarks.documents.sheet import Sheet, font
from unsee.core.arrays import Array
from unsee.io.video.encoders import REPEATABLE_X264

RATE, FRAMES = 30, 90
EVENTS = ("drift", "entry", "defocus", "whip", "flash", "jump", "approach")
_SYMBOLOGIES = ("QRCode", "QRCode", "QRCode", "DataMatrix", "Aztec", "PDF417", "EAN13", "Code128")
_SQUARE = np.float32([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2

Labelled = Iterator[tuple[Array, list[Array]]]
"""RGB frames, each with the outlines of its secrets."""


@dataclass
class _Code:
    label: Array
    ink: Array
    """The code's share of the label's width and height."""
    event: str
    start: int
    place: Array
    speed: Array
    side: float
    angle: float
    spin: float

    def pose(self, time: float) -> tuple[Array, float, float] | None:
        """Its centre in a 1280×720 frame, its side, and its angle."""
        since, place, side = time - self.start, self.place + self.speed * time, self.side
        if self.event == "flash" and round(since) != 0:
            return None
        if self.event == "jump":
            place = self.place if round(since) < 0 else (1280, 720) - self.place
        if self.event == "entry":
            way = self.speed / np.linalg.norm(self.speed)
            place = self.place - way * max(900 - (8 + 6 * np.abs(self.speed).sum()) * time, 0)
        if self.event == "whip":
            place = place + np.array([170, 40]) * np.tanh(since / 3)
        if self.event == "approach":
            side *= 0.45 + time / 45
        return place, side, self.angle + self.spin * time


def _code(rng: Random, event: str, length: int) -> _Code:
    name = rng.choice(_SYMBOLOGIES)
    text = "".join(rng.choices("0123456789", k=12 if name in ("EAN13", "Code128") else 60))
    made = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, name))
    ink = np.array(zxingcpp.write_barcode_to_image(made, scale=4, add_quiet_zones=False))
    label = np.pad(ink, 22, constant_values=255) * rng.uniform(0.6, 0.85) + rng.uniform(10, 35)
    return _Code(
        np.float32(label),
        np.divide(ink.shape, label.shape)[::-1],
        event,
        rng.randrange(4, length - 4),
        np.array([rng.uniform(250, 1030), rng.uniform(160, 560)]),
        np.array([rng.uniform(-4, 4), rng.uniform(-2.5, 2.5)]),
        rng.uniform(100, 260),
        rng.uniform(-0.6, 0.6),
        rng.uniform(-0.01, 0.01),
    )


def _corners(code: _Code, time: float, share: Array, scale: float) -> Array:
    place, side, angle = code.pose(time) or (np.zeros(2), 1, 0)
    sides = np.array(code.label.shape[::-1]) * side / np.sqrt(code.label.size)
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    return np.float32((_SQUARE * sides * share @ turn + place) * scale)


def _draw(picture: Array, code: _Code, number: int) -> Array:
    """With the shutter open for half of the frame's time. Give the outline."""
    scale, size = picture.shape[1] / 1280, np.array(picture.shape[1::-1])
    outer = [
        _corners(code, number + part, np.ones(2), scale) for part in np.linspace(-0.25, 0.25, 7)
    ]
    low = np.clip(np.min(outer, axis=(0, 1)) - 40, 0, size).astype(int)
    high = np.clip(np.max(outer, axis=(0, 1)) + 40, 0, size).astype(int)
    if (high > low).all():
        rgba = cv2.GaussianBlur(np.dstack([code.label] * 3 + [np.ones_like(code.label)]), (0, 0), 1)
        own = np.float32((_SQUARE + 0.5) * code.label.shape[::-1])
        matrices = (cv2.getPerspectiveTransform(own, np.float32(one - low)) for one in outer)
        drawn = np.mean([cv2.warpPerspective(rgba, m, (high - low).tolist()) for m in matrices], 0)
        if code.event == "defocus" and number < code.start:
            drawn = cv2.GaussianBlur(drawn, (0, 0), min((code.start - number) * 0.4, 7) * scale)
        part = picture[low[1] : high[1], low[0] : high[0]]
        part[:] = (drawn[..., :3] + part * (1 - drawn[..., 3:])).clip(0, 255)
    return _corners(code, number, code.ink, scale)


def _shot(rng: Random, event: str, length: int, size: tuple[int, int]) -> Labelled:
    scene = Image.open(rng.choice(sets.pictures(sets.unpacked("scenes/dev")))).convert("RGB")
    scene = np.array(scene.resize((size[0] * 3 // 2, size[1] * 3 // 2)))
    codes = [_code(rng, name, length) for name in [event, rng.choice(EVENTS)][: rng.randint(1, 2)]]
    pan, phase = rng.choice([0, 0.04, 0.1, 0.2]) * np.array(size), rng.uniform(0, 6)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, 2.5, (size[1] + 99, size[0], 1))
    noise = np.int16(noise.round()).repeat(3, axis=2)
    for number in range(length):
        shift = pan * np.sin(phase + number * np.array([0.05, 0.037])) - np.array(size) / 4
        view = np.column_stack([np.eye(2), shift])
        picture = cv2.warpAffine(scene, view, size)
        outlines = [_draw(picture, code, number) for code in codes if code.pose(number)]
        yield cv2.add(picture, noise[rng.randrange(99) :][: size[1]], dtype=cv2.CV_8U), outlines


def _codes(seed: int, size: tuple[int, int]) -> Labelled:
    """Two shots, with a cut between them."""
    rng = Random(f"clip {seed}")
    cut = rng.randint(30, 60)
    yield from _shot(rng, EVENTS[seed % len(EVENTS)], cut, size)
    yield from _shot(rng, rng.choice(EVENTS), FRAMES - cut, size)


def _terminal(seed: int) -> Labelled:
    """It prints in bursts, and is scrolled back and forth smoothly, past rows that an edge cuts."""
    rng = Random(f"terminal {seed}")
    paper, ink = rng.choice([("#282a36", "#f8f8f2"), ("#fdf6e3", "#586e75"), ("black", "#dddddd")])
    sheet, face = (
        Sheet(rng, (1280, 4000), paper),
        font(rng.choice(scoring.MONO), rng.randint(15, 19)),
    )
    step = round(face.size * 1.4)
    lines = "\n".join(rng.choices(scoring.SHELL, k=90)).replace("~", "\n")
    sheet.write((12, 4), lines, face, ink, by_words=False, spacing=step / face.size)
    page, rows, top = np.array(sheet.image), 3, 0
    pieces = [piece for item in sheet.items for piece in item.pieces]
    for number in range(300):
        if 170 <= number < 240:
            top = max(top + round(14 * np.sin((number - 170) / 35 * np.pi + np.pi)), 0)
        else:
            rows += rng.choice([0] * 14 + [1, 1, 1, 2, 5])
            top = max(rows * step + 4 - 720, 0)
        frame = page[top : top + 720].copy()
        frame[rows * step + 2 - top :] = page[0, 0]
        yield frame, [piece - (0.5, top + 0.5) for piece in pieces if piece[0, 1] < rows * step]


def _saved(name: str, make: Callable[[], Labelled]) -> tuple[Path, list[list[Array]]]:
    path = sets.CACHE / "clips" / f"{name}.mp4"
    if not (labels := path.with_suffix(".json")).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = []
        with av.open(path, "w") as file:
            options = {"crf": "19", "preset": "veryfast"} | REPEATABLE_X264
            track = file.add_stream("libx264", RATE, options)
            track.codec_context.colorspace = 1
            for picture, outlines in make():
                if not rows:
                    track.height, track.width = picture.shape[:2]
                frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                file.mux(track.encode(frame.reformat(format="yuv420p", dst_colorspace="itu709")))
                rows.append([outline.tolist() for outline in outlines])
            file.mux(track.encode(None))
        labels.write_text(json.dumps(rows))
    return path, [[np.float32(one) for one in row] for row in json.loads(labels.read_text())]


def codes(seed: int, height: int = 720) -> tuple[Path, list[list[Array]]]:
    return _saved(f"codes-{seed}-{height}", lambda: _codes(seed, (height * 16 // 9, height)))


def terminal(seed: int) -> tuple[Path, list[list[Array]]]:
    return _saved(f"terminal-{seed}", lambda: _terminal(seed))


def joined(name: str, parts: list[Path]) -> Path:
    """The same packets, one clip after another."""
    path, start = sets.CACHE / "clips" / f"{name}.mp4", 0
    with av.open(path, "w") as file, av.open(parts[0]) as first:
        track = file.add_stream_from_template(first.streams.video[0])
        for part in parts:
            with av.open(part) as source:
                for packet in (packet for packet in source.demux(video=0) if packet.size):
                    packet.pts, packet.dts = packet.pts + start, packet.dts + start
                    packet.stream = track
                    file.mux(packet)
                start += source.streams.video[0].duration
    return path
