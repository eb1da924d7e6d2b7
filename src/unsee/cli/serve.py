"""Start the review page and the HTTP API."""

import codecs
import errno
import os
import re
import socket
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsee.cli import options, report
from unsee.core import extras
from unsee.core.errors import UnseeError
from unsee.pipeline.settings import Settings

if TYPE_CHECKING:
    from unsee.web.guard import Access
    from unsee.web.review.local import LocalFiles

_MOST_HEADER_BYTES = 2**21  # regions may travel in the query


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=8765, metavar="N", help="0 takes a free one (default: 8765)"
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; beyond loopback it needs a token",
    )
    parser.add_argument(
        "--token-file",
        type=Path,
        metavar="FILE",
        help="holds the token that clients must send; or set UNSEE_TOKEN",
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        dest="names",
        metavar="NAME",
        help="a further name by which clients call this server; may be repeated",
    )
    options.add_filters(parser)
    options.add_fill(parser)
    options.add_key(parser)
    options.add_provider(parser)


def _token_in(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnseeError(
            f"the token file {path} cannot be read ({error.strerror}); check --token-file"
        ) from None
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _token(path: Path | None) -> str | None:
    token = _token_in(path) if path else os.environ.get("UNSEE_TOKEN") or None
    if token is not None and not re.fullmatch(r"[!-~]{16,}", token := token.strip()):
        source = f"{path} (read as UTF-8, or UTF-16 with a BOM)" if path else "UNSEE_TOKEN"
        raise UnseeError(
            f"the token in {source} must be 16 or more ASCII letters, digits and signs,"
            " with no space"
        )
    return token


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OverflowError:
        raise UnseeError(f"--port must be from 0 to 65535, not {port}") from None
    except OSError as error:
        flag = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        cause = str(error.strerror).partition(" (while")[0]
        raise UnseeError(
            f"cannot listen on {host}, port {port} ({cause}); try another {flag}"
        ) from None


def until_stopped(
    settings: Settings,
    key: Path | None,
    access: "Access",
    on_listening: Callable[[str], None],
    place: tuple[str, int] = ("127.0.0.1", 0),
    local: "LocalFiles | None" = None,
) -> None:
    """`on_listening` is given the server's address."""
    import uvicorn

    from unsee.web import app, connection

    redactor, _ = options.randomised(settings, key)
    report.warn(line.removeprefix("Warning: ") for line in report.filters_warnings(redactor))
    config = uvicorn.Config(
        app.made(redactor, access, local),
        http=connection.Connection,
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # a query may hold a file's name or a secret word
        h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
        timeout_graceful_shutdown=5,
    )
    host, port = place
    with _listening(host, port) as listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        on_listening(f"http://{name}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _announce(address: str) -> None:
    print(f"Review page: {address}/\nAPI: {address}/docs\nCtrl-C ends it.", flush=True)


def run(
    *,
    port: int,
    host: str,
    token_file: Path | None,
    names: list[str],
    key: Path | None,
    **given: Any,
) -> int:
    extras.check("serve", "the server")
    from unsee.web import guard

    token, settings = _token(token_file), options.settings(given)
    if token is None and not guard.is_loopback(host):
        raise UnseeError(
            "listening beyond loopback needs a token: give --token-file or UNSEE_TOKEN"
        )
    access = guard.Access(token, frozenset(name.lower() for name in (host, *names)))
    until_stopped(settings, key, access, _announce, (host, port))
    return 0
