"""A recording that stays playable when the process is killed."""

from contextlib import closing
from fractions import Fraction
from pathlib import Path
from threading import Event, Lock, Thread

import av

from unsee.io.video import encoders
from unsee.io.video.planes import Layout, Planes
from unsee.io.video.writer import Writer

_TICK = Fraction(1, 90_000)
_LEAST_STEP = 90  # ticks: Matroska counts in thousandths
_PATIENCE = 0.4  # seconds


class Recorder:
    """A muxer keeps a frame until it has the next. So one that waits too long is written twice."""

    def __init__(self, path: Path, container: str, layout: Layout, rate: Fraction) -> None:
        self._writer = Writer(path, container, _TICK, is_live=True)
        self._writer.add_video(encoders.for_live(container, layout), layout, rate)
        self._writer.start()
        self._step, self._earliest = round(1 / rate / _TICK), 0
        self._waiting: Planes | None = None
        self._error: Exception | None = None
        self._lock, self._is_closed = Lock(), Event()
        self._watcher = Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def _write(self, time: int, frame: Planes) -> None:
        frame.video.pts = time = max(time, self._earliest)
        frame.video.time_base, frame.video.duration = _TICK, self._step
        self._earliest = time + _LEAST_STEP
        self._writer.write(frame)

    def _watch(self) -> None:
        seen = None
        while not self._is_closed.wait(_PATIENCE):
            with self._lock:
                if seen and seen is self._waiting:
                    self._waiting = None
                    try:
                        self._write(0, seen)
                    except av.FFmpegError as error:
                        self._error = error
                seen = self._waiting

    def send(self, seconds: float, frame: Planes) -> None:
        with self._lock:
            if self._error:
                raise self._error
            self._write(round(seconds / _TICK), frame)
            self._waiting = frame

    def close(self) -> None:
        self._is_closed.set()
        self._watcher.join()
        with closing(self._writer):
            self._writer.finish()
