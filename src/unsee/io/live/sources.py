"""Where live frames come from: a camera, a file at its own pace, a pipe or a stream address."""

import errno
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
from av.container import InputContainer

from unsee.core.errors import UnseeError
from unsee.io.live import web
from unsee.io.locations import PIPE
from unsee.io.pictures import formats
from unsee.io.video import containers, headers, reader
from unsee.io.video.decoder import Decoder, Shown
from unsee.io.video.headers import Header
from unsee.io.video.planes import Layout, Planes
from unsee.io.video.pyav import fraction, open_input

_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "rtp", "tcp", "udp")  # FFmpeg reads these itself
_PROTOCOLS = ",".join((*_SCHEMES, "tls", "httpproxy"))  # not `file`, which a stream could name
_QUICK = {"analyzeduration": "200000", "fpsprobesize": "2"}
_CAMERA = {  # in this order. Uncompressed, USB 2 carries only 10 frames of 720p a second
    cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),
    cv2.CAP_PROP_FRAME_WIDTH: 1280,
    cv2.CAP_PROP_FRAME_HEIGHT: 720,
    cv2.CAP_PROP_FPS: 30,
}
_BURST = 2.0  # seconds that a stream of unknown length may run ahead of the clock

Decoded = tuple[float, Shown | None]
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
        frame = av.VideoFrame.from_ndarray(taken[1], "bgr24")  # type: ignore[arg-type]
        yield time.monotonic(), Shown(frame, frame)
    raise UnseeError("the camera gives no picture")


def _decoded(container: InputContainer, track: av.VideoStream, header: Header) -> Iterator[Decoded]:
    """A stream recovers from damage at its next key frame."""
    decoder, (start, end) = Decoder(track), reader.shown_between(track, header)
    seconds, step, tick = 0.0, 1 / float(track.guessed_rate or 30), fraction(track.time_base)
    try:
        for packet in container.demux(track):
            try:
                frames: list[Shown | None] = [*decoder.decode(packet)]
            except av.InvalidDataError:
                frames = [None]
            for frame in frames:
                pts = frame.stored.pts if frame and tick else None
                seconds = seconds + step if pts is None else float(pts * tick)
                if pts is None or start <= pts < end:
                    yield seconds, None if frame is None or frame.stored.is_corrupt else frame
    except av.ExitError:
        raise UnseeError("nothing more came in time; check that the sender is running") from None
    except av.FFmpegError as error:
        raise UnseeError(
            f"it broke off ({error.strerror}); check the sender and the network"
        ) from None


def _stream(address: str, stack: ExitStack) -> InputContainer:
    scheme, _, rest = address.partition("://")
    if (scheme := scheme.lower()) in web.SCHEMES:
        client = web.Client()
        stack.callback(client.check)
        return client.open(f"{scheme}://{rest}", _QUICK)
    if scheme not in _SCHEMES:
        raise UnseeError(
            f"{scheme}:// is not supported. Give {', '.join((*web.SCHEMES, *_SCHEMES))}, or pipe it"
            " in: ffmpeg -i ADDRESS -c copy -f nut - | unsee live - --to SINK"
        )
    options = _QUICK | {"protocol_whitelist": _PROTOCOLS}
    if is_secure := scheme.endswith("s"):
        options |= {"tls_verify": "1", "ca_file": web.ca_file()}
    try:
        return open_input(f"{scheme}://{rest}", options=options, timeout=web.SILENCE)
    except OSError as error:
        if is_secure and error.errno == errno.EIO:  # all that FFmpeg says of TLS
            raise UnseeError(
                f"TLS failed, or its certificate is not trusted; {web.TRUST}"
            ) from None
        raise


def _container(name: str, stack: ExitStack) -> tuple[InputContainer, Header]:
    if is_address(name):
        return _stream(name, stack), Header()
    if name == PIPE and (sys.stdin is None or sys.stdin.isatty()):
        raise UnseeError("'-' reads video from a pipe, and there is none")
    if name == PIPE or Path(name).is_fifo():
        place = "pipe:0" if name == PIPE else f"file:{name}"
        options = _QUICK | {"format_whitelist": "yuv4mpegpipe,nut,mpegts,matroska,mov,flv,mjpeg"}
        return open_input(place, options=options), Header()
    file = stack.enter_context(Path(name).open("rb"))  # noqa: SIM115
    if not (kind := containers.identify(file.read(formats.HEAD))):
        raise UnseeError("it is not a clip in MP4, MOV, MKV, WebM, AVI or MPEG-TS")
    header = headers.read(file, kind)
    return reader.opened(file, kind), header


def _paced(
    decoded: Iterator[Decoded], lead: float, convert: Callable[[av.VideoFrame], Planes]
) -> Iterator[tuple[float, Planes | None]]:
    started, elapsed, last = time.monotonic(), 0.0, None
    for seconds, frame in decoded:
        step = 0 if last is None else seconds - last
        is_jump = step < 0 or (lead > 0 and step > web.SILENCE)  # the sender has started again
        elapsed, last = elapsed + (1 / 30 if is_jump else step), seconds
        planes = None if frame is None else convert(frame.picture)
        time.sleep(max(started + elapsed - lead - time.monotonic(), 0))
        yield elapsed, planes


def _source(name: str, stack: ExitStack) -> Source:
    if (number := camera_number(name)) is not None:
        camera = cv2.VideoCapture(number)
        stack.callback(camera.release)
        if not camera.isOpened():
            raise UnseeError(
                "there is no such camera, or it is in use or not permitted; try another number"
            )
        for setting, value in _CAMERA.items():
            camera.set(setting, value)
        rate, lead = Fraction(round(camera.get(cv2.CAP_PROP_FPS))), _BURST
        decoded, aspect = _captured(camera), 1.0
    else:
        container, header = _container(name, stack)
        track = reader.picture_track(stack.enter_context(container), header)
        is_recorded = container.duration or (not is_address(name) and Path(name).is_file())
        rate, lead = fraction(track.guessed_rate), 0 if is_recorded else _BURST
        decoded, aspect = _decoded(container, track, header), float(track.sample_aspect_ratio or 1)
    if not (first := next((pair for pair in decoded if pair[1]), None)) or not first[1]:
        raise UnseeError("it has no frame that decodes")
    own = first[1].layout
    layout = own.for_live(aspect)

    def frames() -> Iterator[tuple[float, Planes | None]]:
        with closing:  # on the thread that reads, and so never in the middle of a read
            yield from _paced(
                chain([first], decoded), lead, lambda f: Planes.upright(f, own, layout)
            )

    closing = stack.pop_all()
    return Source(layout, rate if 1 <= rate <= 240 else Fraction(30), frames())


def _advice(name: str, error: Exception) -> str:
    if isinstance(error, av.ExitError):
        return "nothing came in time; check that the sender is running"
    if isinstance(error, av.FFmpegError) and not isinstance(error, OSError | av.HTTPError):
        return f"it is not video that can be read ({error.strerror}); check what the sender sends"
    what = (
        "the address, its password and the network" if is_address(name) else "its name and rights"
    )
    return f"{getattr(error, 'strerror', error)}; check {what}"


def opened(name: str) -> Source:
    try:
        with ExitStack() as stack:
            return _source(name, stack)
    except (OSError, av.FFmpegError) as error:
        cause = _advice(name, error)
    except UnseeError as error:
        cause = str(error)
    raise UnseeError(f"cannot read {shown(name)}: {cause}")
