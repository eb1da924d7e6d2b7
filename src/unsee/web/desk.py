"""Taking uploads in, to memory alone, and only as many as can be worked on soon."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from unsee.cores import usable_cores
from unsee.errors import UnseeError
from unsee.media import limits

MOST_BYTES = 64 * 2**20
MOST_PIXELS = 120_000_000
MOST_WAITING = 32
_MOST_BYTES_IN_ALL = 8 * MOST_BYTES
_PATIENCE = 60  # seconds for a body to arrive

_Answer = TypeVar("_Answer")


def _too_large() -> HTTPException:
    return HTTPException(413, f"the body is over the limit of {MOST_BYTES // 2**20} MiB")


def _busy() -> HTTPException:
    return HTTPException(429, "the server is busy; try again shortly", {"Retry-After": "1"})


def _worked(work: Callable[[bytes], _Answer], body: bytes) -> _Answer | HTTPException:
    """An error is returned afresh, since its traceback would keep the picture in memory."""
    limits.most_here.set(MOST_PIXELS)
    try:
        return work(body)
    except UnseeError as error:
        return HTTPException(409, str(error))
    except HTTPException as error:
        return HTTPException(error.status_code, error.detail)
    except MemoryError:
        return HTTPException(503, "there is not enough memory for it")
    except Exception as error:  # its message may quote the picture, and must reach no log
        return HTTPException(500, f"unsee failed on it ({type(error).__name__})")


class Desk:
    """Its counts are touched on the event loop's thread only."""

    def __init__(self) -> None:
        self._pool, self._waiting, self._bytes = ThreadPoolExecutor(usable_cores()), 0, 0

    async def _receive(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(_PATIENCE):
                async for chunk in request.stream():
                    if len(body) + len(chunk) > MOST_BYTES:
                        raise _too_large()
                    if self._bytes + len(chunk) > _MOST_BYTES_IN_ALL:
                        raise _busy()
                    body += chunk
                    self._bytes += len(chunk)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"the body did not arrive within {_PATIENCE} s") from None

    async def handle(self, request: Request, work: Callable[[bytes], _Answer]) -> _Answer:
        if int(request.headers.get("content-length", 0)) > MOST_BYTES:
            raise _too_large()
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(415, "send the picture as the raw body, not in a form")
        if self._waiting >= MOST_WAITING:
            raise _busy()
        self._waiting, body = self._waiting + 1, bytearray()
        try:
            await self._receive(request, body)
            answer = await asyncio.wrap_future(self._pool.submit(_worked, work, bytes(body)))
        finally:
            self._waiting, self._bytes = self._waiting - 1, self._bytes - len(body)
            body.clear()
        if isinstance(answer, HTTPException):
            raise answer
        return answer
