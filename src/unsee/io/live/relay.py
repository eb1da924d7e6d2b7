"""From source to sink on three threads, which receive, track, and cover and send."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Event, Thread

from unsee.core.errors import UnseeError
from unsee.core.regions import Region
from unsee.io.live.mailbox import Mailbox
from unsee.io.live.sinks import Send
from unsee.io.live.sources import Source
from unsee.io.video.planes import Planes
from unsee.io.video.summary import Summary
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.tracking.painter import Painter
from unsee.pipeline.tracking.tracker import Tracker

MOST_DELAY = 5.0
_POLL = 0.1  # seconds


@dataclass
class _Passing:
    arrived: float
    seconds: float
    frame: Planes | None
    """None goes out blank."""
    is_tracked: bool = False
    regions: Sequence[Region] = ()


@dataclass
class Tally:
    found: Summary
    arrived: int = 0
    sent: int = 0
    blank: Counter[str] = field(default_factory=Counter)
    """By cause."""
    failure: str = ""
    """Why the source ended before its end."""


def _cause(error: Exception) -> str:
    """Any other message might quote what the frame shows."""
    return str(error) if isinstance(error, UnseeError) else f"unsee failed ({type(error).__name__})"


class Relay:
    def __init__(
        self, source: Source, redactor: Redactor, delay: float, on_blank: Callable[[str], None]
    ) -> None:
        self._source, self._redactor, self._delay, self._on_blank = (
            source,
            redactor,
            delay,
            on_blank,
        )
        self._tracker, self._painter = Tracker(redactor), Painter(redactor)
        self._inbox, self._held = Mailbox[_Passing](delay / 2), deque[_Passing]()
        self._outbox = Mailbox[_Passing](delay + 1 / float(source.rate))
        self.tally, self.stop = Tally(Summary(source.layout.size, False, 0, Counter())), Event()
        self.receiving = Thread(target=self._receive, daemon=True)  # a silent source never returns

    def _receive(self) -> None:
        seconds = 0.0
        try:
            for seconds, frame in self._source.frames:
                if self.stop.is_set():
                    break
                self.tally.arrived += 1
                self._inbox.put(_Passing(time.monotonic(), seconds, frame))
        except Exception as error:
            self.tally.failure = _cause(error)
            self._inbox.put(_Passing(time.monotonic(), seconds, None))  # or a viewer would freeze
        finally:
            self._inbox.close()

    def _blanked(self, passing: _Passing, cause: str) -> None:
        passing.frame = None
        self.tally.blank[cause] += 1
        if self.tally.blank[cause] == 1:
            self._on_blank(cause)

    def _take_in(self, passing: _Passing) -> None:
        self._held.append(passing)
        if passing.frame is None:
            self._blanked(passing, self.tally.failure or "the source is damaged")
        elif self._redactor.searches:
            passing.is_tracked = True
            try:
                self._tracker.push(passing.frame)
            except Exception as error:
                self._blanked(passing, _cause(error))
                self._tracker.forget()

    def _release(self, passing: _Passing) -> None:
        try:
            passing.regions = self._tracker.pop(0) if passing.is_tracked else ()
        except Exception as error:
            self._blanked(passing, _cause(error))
        self._outbox.put(passing)

    def _covered(self, passing: _Passing) -> Planes:
        try:
            if passing.frame:
                filled = self._painter.cover(passing.frame, passing.regions, 0)
                self.tally.found.add(passing.seconds, filled)
        except Exception as error:
            self._blanked(passing, _cause(error))
        return passing.frame or Planes.blank(self._source.layout)

    def _filter(self) -> None:
        def wait() -> float:
            return self._held[0].arrived + self._delay - time.monotonic() if self._held else _POLL

        try:
            while self._held or not (self._inbox.is_finished or self.stop.is_set()):
                if self._inbox.is_finished or self.stop.is_set():
                    self.stop.wait(max(wait(), 0))
                    self._release(self._held.popleft())
                elif passing := self._inbox.take(min(max(wait(), 0), _POLL)):
                    self._take_in(passing)
                while self._held and wait() <= 0:
                    self._release(self._held.popleft())
        finally:
            self._outbox.close()

    def run(self, send: Send) -> None:
        """Until the source ends or `stop` is set. The sink has this thread, as a window needs."""
        if self._redactor.searches:  # the first search loads the networks, and takes several frames
            Tracker(self._redactor).push(Planes.blank(self._source.layout))
        filtering = Thread(target=self._filter)
        filtering.start()
        self.receiving.start()
        try:
            while not self._outbox.is_finished:
                if ready := self._outbox.take(_POLL):
                    send(ready.seconds, self._covered(ready))
                    self.tally.sent += 1
        finally:
            self.stop.set()
            filtering.join()
            self.receiving.join(1)
