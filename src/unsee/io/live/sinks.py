"""Where safe frames go: a pipe, a file, a virtual camera or a window."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
from PIL import Image

from unsee.core import extras, files
from unsee.core.errors import UnseeError, cause, is_closed_pipe
from unsee.io.live.recorder import Recorder
from unsee.io.locations import PIPE
from unsee.io.video import containers
from unsee.io.video.planes import Layout, Planes

CAMERA, WINDOW = "camera", "window"

Send = Callable[[float, Planes], None]
"""Takes a frame and its time. It raises OSError once nobody is looking."""
Sink = Callable[[Layout, Fraction], AbstractContextManager[Send]]


@contextmanager
def _writing(path: Path | None, *, is_pipe: bool = False) -> Iterator[None]:
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        fault = error if isinstance(error, OSError) else OSError(error.errno, error.strerror)
        if not (is_pipe and is_closed_pipe(fault)):
            raise UnseeError(
                f"{path or 'the pipe'} cannot be written ({cause(fault)}); give --to another place"
            ) from None


@contextmanager
def _y4m(path: Path | None, layout: Layout, rate: Fraction) -> Iterator[Send]:
    span = "FULL" if layout.is_full_range else "LIMITED"
    head = f"YUV4MPEG2 W{layout.width} H{layout.height} F{rate.numerator}:{rate.denominator}"
    with (
        _writing(path, is_pipe=path is None or path.is_fifo()),
        open(path or sys.stdout.fileno(), "wb", closefd=path is not None) as file,
    ):
        file.write(f"{head} Ip A1:1 C420mpeg2 XCOLORRANGE={span}\n".encode())

        def send(seconds: float, frame: Planes) -> None:
            file.writelines([b"FRAME\n", *(plane.tobytes() for plane in frame.samples)])
            file.flush()

        yield send


@contextmanager
def _clip(path: Path, container: str, layout: Layout, rate: Fraction) -> Iterator[Send]:
    with _writing(path), closing(Recorder(path, container, layout, rate)) as recorder:
        yield recorder.send


@contextmanager
def _camera(layout: Layout, rate: Fraction) -> Iterator[Send]:
    import pyvirtualcam

    try:
        camera = pyvirtualcam.Camera(layout.width, layout.height, float(rate))
    except RuntimeError as error:
        raise UnseeError(
            "there is no virtual camera. It needs v4l2loopback on Linux, and OBS on macOS and"
            f" Windows ({' '.join(str(error).split())})"
        ) from None
    with camera:
        yield lambda seconds, frame: camera.send(frame.rgb())


@contextmanager
def _window(layout: Layout, rate: Fraction) -> Iterator[Send]:
    try:
        import tkinter

        from PIL import ImageTk
    except ImportError as error:
        raise UnseeError(f"a window needs Python's tkinter ({error})") from None
    try:
        window = tkinter.Tk()
    except tkinter.TclError as error:
        raise UnseeError(f"no window can be opened ({error})") from None
    window.title("unsee live")
    room = window.winfo_screenwidth() / layout.width, window.winfo_screenheight() / layout.height
    size = [max(round(side * min(0.9 * min(room), 1)), 1) for side in layout.size]
    shown, is_closed = ImageTk.PhotoImage("RGB", (size[0], size[1])), tkinter.BooleanVar()
    tkinter.Label(window, image=shown, borderwidth=0).pack()
    window.protocol("WM_DELETE_WINDOW", partial(is_closed.set, True))

    def send(seconds: float, frame: Planes) -> None:
        if is_closed.get():
            raise BrokenPipeError
        shown.paste(Image.fromarray(frame.rgb()).resize(size, Image.Resampling.BILINEAR))
        window.update()

    try:
        with suppress(BrokenPipeError):
            yield send
    finally:
        window.destroy()


def named(name: str, *, overwrite: bool) -> Sink:
    """Checked now, and opened once the source's size is known."""
    if name.lower() == CAMERA:
        extras.check("camera", "a virtual camera")
        return _camera
    if name.lower() == WINDOW:
        return _window
    if name == PIPE:
        if sys.stdout.isatty():
            raise UnseeError(
                "video would be written to the terminal; add a pipe, such as | ffplay -"
            )
        return partial(_y4m, None)
    if (path := Path(name)).is_fifo():
        return partial(_y4m, path)
    container = containers.by_name(path)
    if "://" in name or not (container or path.suffix.lower() == ".y4m"):
        raise UnseeError(
            f"--to takes {CAMERA}, {WINDOW}, - for a pipe, or a file that ends in .mp4, .mov,"
            " .mkv, .webm or .y4m"
        )
    files.check_free(path, overwrite=overwrite)
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise UnseeError(
            f"{path} cannot be written: its folder does not allow that; give another --to"
        )
    return partial(_clip, path, container) if container else partial(_y4m, path)
