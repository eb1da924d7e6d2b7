"""Holding uploads and their answers, in memory alone, and only as many as can be served soon."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from threading import Event

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from unsee.core.errors import UnseeError
from unsee.core.networks import DeviceError
from unsee.core.threads import usable_cores
from unsee.io.pictures import limits

MOST_BYTES = 64 * 2**20
MOST_PIXELS = 120_000_000
MOST_WAITING = 32
PATIENCE = 60  # seconds for a body to arrive, and for an answer to be read
_MOST_BYTES_IN_ALL = 8 * MOST_BYTES
_GLANCE = 0.001  # seconds in which a close that follows the body is noticed

Work = Callable[[bytes], Response]
_is_abandoned = ContextVar[Event]("is_abandoned")


def _too_large(most: int) -> HTTPException:
    return HTTPException(413, f"the body is over the limit of {most // 2**20} MiB")


def _busy() -> HTTPException:
    return HTTPException(429, "the server is busy; try again shortly", {"Retry-After": "1"})


def _abandoned() -> HTTPException:
    return HTTPException(408, "the client has gone")


def check_wanted() -> None:
    """For work to call between its steps. It ends there if its client has gone."""
    if _is_abandoned.get().is_set():
        raise _abandoned()


def _worked(work: Work, body: bytearray, is_abandoned: Event) -> Response | HTTPException:
    """An error is returned afresh, since its traceback would keep the picture in memory."""
    limits.most_here.set(MOST_PIXELS)
    _is_abandoned.set(is_abandoned)
    try:
        return work(bytes(body))
    except UnseeError as error:
        return HTTPException(503 if isinstance(error, DeviceError) else 409, str(error))
    except HTTPException as error:
        return HTTPException(error.status_code, error.detail)
    except MemoryError:
        return HTTPException(503, "there is not enough memory for it")
    except Exception as error:  # its message may quote the picture, and must reach no log
        return HTTPException(500, f"unsee failed on it ({type(error).__name__})")


class _Deferred(Response):
    """It is made while it is being sent, so that one block spans the upload and the answer."""

    def __init__(self, serve: Callable[[Send], Awaitable[None]]) -> None:
        super().__init__()
        self._serve = serve

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._serve(send)


class Uploads:
    """Its counts are touched on the event loop's thread only."""

    def __init__(self) -> None:
        # Uploads queue at the semaphore, since the pool's own queue keeps what is cancelled.
        self._pool = ThreadPoolExecutor(usable_cores())
        self._cores = asyncio.Semaphore(usable_cores())
        self._held: dict[object, int] = {}
        """Bytes for each request, from its first until its answer has left."""

    def _hold(self, ticket: object, size: int) -> None:
        """An answer that is over the bound by itself is still given while nothing else is held."""
        others = sum(self._held.values()) - self._held[ticket]
        if others and others + size > _MOST_BYTES_IN_ALL:
            raise _busy()
        self._held[ticket] = size

    async def _receive(self, request: Request, body: bytearray, ticket: object, most: int) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                async for chunk in request.stream():
                    if len(body) + len(chunk) > most:
                        raise _too_large(most)
                    self._hold(ticket, len(body) + len(chunk))
                    body += chunk
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"the body did not arrive within {PATIENCE} s") from None

    async def _answer(self, request: Request, work: Work, body: bytearray) -> Response:
        is_abandoned = Event()
        gone = asyncio.ensure_future(request.receive())  # all that can follow a body is its end
        gone.add_done_callback(lambda _: is_abandoned.set())
        turn = asyncio.ensure_future(self._cores.acquire())
        try:
            await asyncio.wait([gone], timeout=_GLANCE)
            await asyncio.wait([gone, turn], return_when=asyncio.FIRST_COMPLETED)
            if gone.done():
                raise _abandoned()
            answer = await asyncio.wrap_future(self._pool.submit(_worked, work, body, is_abandoned))
        finally:
            gone.cancel()
            if not turn.cancel():
                self._cores.release()
        if isinstance(answer, HTTPException):
            raise answer
        return answer

    async def _serve(self, request: Request, work: Work, most: int, send: Send) -> None:
        if len(self._held) >= MOST_WAITING:
            raise _busy()
        ticket, body, answer = object(), bytearray(), Response()
        self._held[ticket] = 0
        try:
            await self._receive(request, body, ticket, most)
            answer = await self._answer(request, work, body)
            body.clear()
            self._hold(ticket, len(answer.body))
            start = {"status": answer.status_code, "headers": answer.raw_headers}
            await send({"type": "http.response.start", **start})
            await send({"type": "http.response.body", "body": answer.body, "more_body": True})
            answer.body = b""  # the connection's buffer has it now
            await send({"type": "http.response.body"})  # waits until that is empty, or reset
        finally:
            del self._held[ticket]
            body.clear()
            answer.body = b""

    def handle(self, request: Request, work: Work, most: int = MOST_BYTES) -> Response:
        if int(request.headers.get("content-length", 0)) > most:
            raise _too_large(most)
        return _Deferred(partial(self._serve, request, work, most))
