"""Start the review page and the HTTP API."""

import os
import re
import socket
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from unsee import extras
from unsee.cli import options, report
from unsee.errors import UnseeError
from unsee.filters import networks
from unsee.filters.redactor import Redactor

_MOST_HEADER_BYTES = 2**21  # regions travel in the query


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


def _token(path: Path | None) -> str | None:
    if path and not path.exists():
        raise UnseeError(f"the token file {path} is missing")
    token = (
        path.read_text("utf-8-sig", "replace") if path else os.environ.get("UNSEE_TOKEN") or None
    )
    if token is not None and not re.fullmatch(r"[!-~]{16,}", token := token.strip()):
        raise UnseeError(
            "a token must be 16 or more ASCII letters, digits and signs, with no space"
        )
    return token


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise UnseeError(
            f"cannot listen on {host}, port {port}; try another --port ({error})"
        ) from None


def run(
    *,
    port: int,
    host: str,
    token_file: Path | None,
    names: list[str],
    filters: list[Path],
    kinds: str | None,
    match: list[str],
    match_files: list[Path],
    threshold: float | None,
    fill: str | None,
    key: Path | None,
    device: str,
) -> int:
    extras.check("serve", "the server")
    import uvicorn

    from unsee.web import app, guard

    token, patterns = _token(token_file), options.patterns(match, match_files)
    if token is None and not guard.is_loopback(host):
        raise UnseeError(
            "listening beyond loopback needs a token: give --token-file or UNSEE_TOKEN"
        )
    networks.use(device)
    redactor, _ = options.randomised(
        Redactor.of(kinds, fill, threshold, filters, patterns), key, None, None
    )
    report.warn(line.removeprefix("Warning: ") for line in report.filters_warnings(redactor))
    access = guard.Access(token, frozenset(name.lower() for name in (host, *names)))
    config = uvicorn.Config(
        app.made(redactor, patterns or [], access),
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # a query may hold a file's name or a secret word
        h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
        timeout_graceful_shutdown=5,
    )
    with _listening(host, port) as listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        address = f"http://{name}:{listener.getsockname()[1]}"
        print(f"Review page: {address}/\nAPI: {address}/docs\nCtrl-C ends it.", flush=True)
        uvicorn.Server(config).run([listener])
    return 0
