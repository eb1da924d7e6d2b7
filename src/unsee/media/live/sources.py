"""Where live frames come from: a camera, a file at its own pace, a pipe or a stream address."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

import av
import cv2
from av.container import InputContainer

from unsee.errors import UnseeError
from unsee.media import formats
from unsee.media.jobs import PIPE
from unsee.media.video import containers, reader
from unsee.media.video.planes import Layout, Planes
from unsee.media.video.pyav import fraction, open_input

_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "rtp", "srt", "tcp", "udp")
_PROTOCOLS = ",".join((*_SCHEMES, "tls", "crypto"))  # not `file`, which a playlist could name
_SILENCE = 10.0  # seconds, after which a stream counts as lost
_BURST = 2.0  # seconds that a stream of unknown length may run ahead of the clock

Decoded = tuple[float, av.VideoFrame | None]
"""A time in seconds, and the frame unless it is damaged."""


@dataclass(frozen=True)
class Source:
    layout: Layout
    rate: Fraction
    frames: Iterator[tuple[float, Planes | None]]
    """As they fall due, with their times from the first."""


def camera_number(name: str) -> int | None:
    found = re.fullmatch(r"(?i)(?:/dev/video|camera:?)?(\d{1,2})|camera", name)
    return int(found[1] or 0) if found else None


def is_address(name: str) -> bool:
    return re.match(r"\w{2,}://", name) is not None


def shown(name: str) -> str:
    """An address may hold a password or a key anywhere but in its host."""
    if not is_address(name):
        return name
    return (
        f"{name.partition('://')[0]}://{re.split('[/?#]', name.split('://')[1].split('@')[-1])[0]}"
    )


def _captured(camera: cv2.VideoCapture) -> Iterator[Decoded]:
    while (taken := camera.read())[0]:
        yield time.monotonic(), av.VideoFrame.from_ndarray(taken[1], "bgr24")  # type: ignore[arg-type]
    raise UnseeError("the camera gives no picture")


def _decoded(container: InputContainer, track: av.VideoStream) -> Iterator[Decoded]:
    """A stream recovers from damage at its next key frame."""
    track.codec_context.thread_type = "SLICE"  # threads by frame each hold one back
    seconds, step = 0.0, 1 / float(track.guessed_rate or 30)
    try:
        for packet in container.demux(track):
            try:
                frames: list[av.VideoFrame | None] = [*track.codec_context.decode(packet)]
            except av.InvalidDataError:
                frames = [None]
            for frame in frames:
                has_time = frame is not None and frame.pts is not None and track.time_base
                seconds = float(frame.pts * track.time_base) if has_time else seconds + step  # type: ignore[operator, union-attr]
                yield seconds, None if frame is None or frame.is_corrupt else frame
    except av.FFmpegError as error:
        raise UnseeError(f"it broke off ({error.strerror})") from None


def _container(name: str, stack: ExitStack) -> InputContainer:
    quick = {"analyzeduration": "200000", "fpsprobesize": "2"}
    if is_address(name):
        if urlsplit(name.partition("://")[0] + "://").scheme not in _SCHEMES:
            raise UnseeError(f"an address must start with one of {', '.join(_SCHEMES)}")
        options = quick | {"protocol_whitelist": _PROTOCOLS, "tls_verify": "1"}
        return open_input(name, options=options, timeout=_SILENCE)
    if name == PIPE and (sys.stdin is None or sys.stdin.isatty()):
        raise UnseeError("'-' reads video from a pipe, and there is none")
    if name == PIPE or Path(name).is_fifo():
        place = "pipe:0" if name == PIPE else f"file:{name}"
        options = quick | {"format_whitelist": "yuv4mpegpipe,nut,mpegts,matroska,mov,flv,mjpeg"}
        return open_input(place, options=options)
    file = stack.enter_context(Path(name).open("rb"))  # noqa: SIM115
    if not (kind := containers.identify(file.read(formats.HEAD))):
        raise UnseeError("it is not a clip in MP4, MOV, MKV or WebM")
    return reader.opened(file, kind)


def _paced(
    decoded: Iterator[Decoded], lead: float, convert: Callable[[av.VideoFrame], Planes]
) -> Iterator[tuple[float, Planes | None]]:
    started, elapsed, last = time.monotonic(), 0.0, None
    for seconds, frame in decoded:
        step = 0 if last is None else seconds - last
        is_jump = step < 0 or (lead > 0 and step > _SILENCE)  # the sender has started again
        elapsed, last = elapsed + (1 / 30 if is_jump else step), seconds
        planes = None if frame is None else convert(frame)
        time.sleep(max(started + elapsed - lead - time.monotonic(), 0))
        yield elapsed, planes


def _source(name: str, stack: ExitStack) -> Source:
    if (number := camera_number(name)) is not None:
        camera = cv2.VideoCapture(number)
        stack.callback(camera.release)
        if not camera.isOpened():
            raise UnseeError("there is no such camera, or it is in use or not permitted")
        for setting, value in ((cv2.CAP_PROP_FRAME_WIDTH, 1280), (cv2.CAP_PROP_FRAME_HEIGHT, 720)):
            camera.set(setting, value)
        rate, lead = Fraction(round(camera.get(cv2.CAP_PROP_FPS))), _BURST
        decoded, aspect = _captured(camera), 1.0
    else:
        container = stack.enter_context(_container(name, stack))
        track = reader.picture_track(container)
        is_recorded = container.duration or (not is_address(name) and Path(name).is_file())
        rate, lead = fraction(track.guessed_rate), 0 if is_recorded else _BURST
        decoded, aspect = _decoded(container, track), float(track.sample_aspect_ratio or 1)
    if not (first := next((pair for pair in decoded if pair[1]), None)) or not first[1]:
        raise UnseeError("it has no frame that decodes")
    own = Layout.of(first[1])
    layout = own.for_live(aspect)

    def frames() -> Iterator[tuple[float, Planes | None]]:
        with closing:  # on the thread that reads, and so never in the middle of a read
            yield from _paced(
                chain([first], decoded), lead, lambda f: Planes.upright(f, own, layout)
            )

    closing = stack.pop_all()
    return Source(layout, rate if 1 <= rate <= 240 else Fraction(30), frames())


def opened(name: str) -> Source:
    try:
        with ExitStack() as stack:
            return _source(name, stack)
    except (OSError, av.FFmpegError) as error:
        cause = "nothing came in time" if isinstance(error, av.ExitError) else error.strerror
    except UnseeError as error:
        cause = str(error)
    raise UnseeError(f"cannot read {shown(name)}: {cause}")
