"""A client's connection. Uvicorn's own waits for ever on a client that does not read or ask."""

import asyncio
import ctypes
import socket
import struct
import sys
from contextlib import suppress

from uvicorn.protocols.http.h11_impl import H11Protocol

from unsee.web import uploads


def _release_memory() -> None:
    """glibc keeps freed blocks of up to 32 MiB for itself unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Connection(H11Protocol):
    """A timer runs while an answer is unread, and while no request is being served."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # writing is then paused while any byte is buffered
        self._watch()

    def handle_events(self) -> None:
        super().handle_events()
        self._watch()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        if self.flow.write_paused:  # an unread answer has just been dropped
            self.loop.call_soon(_release_memory)
        super().connection_lost(exc)
        self._stop_timer()

    def _watch(self) -> None:
        if self.cycle and not self.cycle.response_complete and not self.flow.write_paused:
            self._stop_timer()
        elif not self._timer:
            self._timer = self.loop.call_later(uploads.PATIENCE, self._reset)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _reset(self) -> None:
        """A plain close would keep what is unsent, in asyncio's buffer and in the system's."""
        with suppress(OSError):
            self.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
        self.transport.abort()
