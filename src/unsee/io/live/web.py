"""HTTP and HTTPS for FFmpeg, whose own client does not verify the segments of a playlist."""

import io
import os
import re
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urljoin, urlsplit

import av
import certifi
from av.container import InputContainer

from unsee.core.errors import UnseeError
from unsee.io.video.pyav import open_input

SCHEMES = ("http", "https")
SILENCE = 10.0
"""Seconds, after which a stream counts as lost."""
TRUST = "to trust a certificate of your own, name its file in SSL_CERT_FILE"

_PLAYLIST, _MOST_PLAYLIST_BYTES = b"#EXTM3U", 2**24
_LINK = re.compile(r'(?m)^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]+')


def ca_file() -> str:
    """PyAV's wheel knows of none, and nor does Python on some systems."""
    if (given := os.environ.get("SSL_CERT_FILE")) and not Path(given).is_file():
        raise UnseeError(f"SSL_CERT_FILE names {given}, which is not a file; correct or unset it")
    return ssl.get_default_verify_paths().cafile or certifi.where()


def _cause(error: Exception) -> str:
    """Never with the address, which may hold a key."""
    if isinstance(error, HTTPError):
        return f"the server answers {error.code}; check the address and its password"
    if isinstance(error, URLError) and isinstance(error.reason, OSError):
        return _cause(error.reason)
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"a certificate is not trusted ({error.verify_message.rstrip('.')}); {TRUST}"
    if isinstance(error, TimeoutError):
        return "nothing came in time; check that the sender is running"
    what = (error.strerror or error) if isinstance(error, OSError) else type(error).__name__
    return f"the connection failed ({what}); check the address, the network and any proxy"


def _decrypted(data: bytes, key: str, iv: str) -> bytes:
    """HLS's AES-128, by FFmpeg, which offers it only as a way to read a file."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "segment").write_bytes(data)
        with open_input(f"crypto:file:{path}", "data", options={"key": key, "iv": iv}) as file:
            return b"".join(map(bytes, file.demux()))


class Client:
    """An error cannot pass through FFmpeg. So it ends all reading, and `check` then raises it."""

    def __init__(self) -> None:
        self._failure, self._passwords = "", request.HTTPPasswordMgrWithDefaultRealm()
        context, path = ssl.create_default_context(), ca_file()
        try:
            context.load_verify_locations(path)
        except OSError:
            raise UnseeError(f"{path} holds no certificates that can be read; {TRUST}") from None
        self._opener = request.OpenerDirector()  # without the handlers for files and FTP
        for handler in (
            request.ProxyHandler(),
            request.UnknownHandler(),
            request.HTTPHandler(),
            request.HTTPSHandler(context=context),
            request.HTTPCookieProcessor(),
            request.HTTPDigestAuthHandler(self._passwords),
            request.HTTPBasicAuthHandler(self._passwords),
            request.HTTPRedirectHandler(),
            request.HTTPDefaultErrorHandler(),
            request.HTTPErrorProcessor(),
        ):
            self._opener.add_handler(handler)

    def check(self) -> None:
        if self._failure:
            raise UnseeError(self._failure)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except UnseeError as error:
            self._failure = self._failure or str(error)
        except (OSError, HTTPException, ValueError) as error:
            self._failure = self._failure or _cause(error)

    def get(self, address: str, start: int, end: int | None = None) -> HTTPResponse:
        self.check()
        parts = urlsplit(address)
        if parts.scheme not in SCHEMES:
            raise UnseeError("its playlist names something other than an HTTP or HTTPS address")
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2])
        if parts.username:
            login = unquote(parts.username), unquote(parts.password or "")
            self._passwords.add_password(None, f"{bare.scheme}://{bare.netloc}", *login)
        span = {"Range": f"bytes={start}-{end - 1 if end else ''}", "User-Agent": "unsee"}
        asked = request.Request(quote(bare.geturl(), "%/:=&?~#+!$,;'@()*[]|"), headers=span)
        response: HTTPResponse = self._opener.open(asked, timeout=SILENCE)
        if start and response.status != 206:
            raise UnseeError("its server cannot send part of a file; download the file first")
        return response

    def _fetch(self, address: str, flags: int, options: dict[str, str]) -> io.IOBase:
        with self.noting_failure():
            plain = re.sub("^crypto[+:]", "", address)
            start, end = int(options.get("offset", 0)), int(options.get("end_offset", 0)) or None
            response = self.get(plain, start, end)
            if plain != address:
                with response:
                    return io.BytesIO(_decrypted(response.read(), options["key"], options["iv"]))
            file = _Remote(self, plain, response, start)
            if file.head != _PLAYLIST:
                return file
            with response:  # FFmpeg does not learn of a redirect, so links are made absolute
                text = (file.head + response.read(_MOST_PLAYLIST_BYTES)).decode(errors="replace")
            return _Playlist(_LINK.sub(lambda link: urljoin(response.url, link[0]), text).encode())
        return io.BytesIO()

    def open(self, address: str, options: dict[str, str]) -> InputContainer:
        first = [self._fetch(address, 0, {})]  # a camera may serve only one connection
        is_playlist = isinstance(first[0], _Playlist)
        try:
            self.check()
            return open_input(
                address,
                "hls" if is_playlist else None,
                io_open=lambda *asked: first.pop() if first else self._fetch(*asked),
                options=options | {"protocol_whitelist": "none"},
                container_options={"http_persistent": "0"} if is_playlist else {},
                timeout=SILENCE,
            )
        except av.FFmpegError:
            self.check()
            raise


class _Playlist(io.BytesIO):
    pass


class _Remote(io.RawIOBase):
    """Seekable if the server sends parts, as an MP4 with its index at the end needs."""

    def __init__(self, client: Client, address: str, response: HTTPResponse, start: int) -> None:
        self._client, self._address, self._response, self._place = client, address, response, start
        total = re.search(r"/(\d+)$", response.headers.get("Content-Range", ""))
        self._size = int(total[1]) if total else None
        self.head, self._reached = response.read(len(_PLAYLIST)), start

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._size is not None

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = offset + (0, self._place, self._size or 0)[whence]
        return self._place

    def read(self, size: int = 2**16) -> bytes:
        data = b""
        with self._client.noting_failure():
            if self._size is not None and self._place >= self._size:
                return b""
            if self._place != self._reached:
                self._response.close()
                self.head, self._response = b"", self._client.get(self._address, self._place)
            data, self.head = self.head[:size] or self._response.read1(size), self.head[size:]
            if not data and self._response.length:
                raise UnseeError("it broke off before its end; check the sender and the network")
            self._place = self._reached = self._place + len(data)
        return data

    def close(self) -> None:
        self._response.close()
