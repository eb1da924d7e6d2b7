"""Who may talk to the server. A page from elsewhere must not, through the user's browser."""

import hmac
import re
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:;"
        " media-src blob:; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    """By which it may be called, beside loopback's and its own address."""

    def _is_ours(self, host: str, scope: Scope) -> bool:
        """An attacker's own name can be made to point at this machine, so names are listed."""
        found = re.fullmatch(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", host)
        name = (found[1] or found[2]) if found else ""
        return is_loopback(name) or name in (*self.names, (scope.get("server") or (None,))[0])

    def refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host, scope):
            return JSONResponse({"detail": "that Host is not this server's; see --allow-host"}, 403)
        if any(
            o.lower() not in (f"http://{host}", f"https://{host}")
            for o in headers.getlist("origin")
        ):
            return JSONResponse({"detail": "requests from another Origin are refused"}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_allowed = self.token is None or (
            scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self.token.encode())
        )
        if scope["method"] == "POST" and not is_allowed:
            detail = {"detail": "this server needs its token, as Authorization: Bearer TOKEN"}
            return JSONResponse(detail, 401, {"WWW-Authenticate": "Bearer"})
        return None


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self.access.refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, with_headers)
