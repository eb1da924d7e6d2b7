"""`live` reads addresses, from servers on loopback."""

import base64
import http.server
import os
import select
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, suppress

import clips
import numpy as np
import pytest

from unsee.core.errors import UnseeError
from unsee.io.live import sources

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
FRAMES = [np.full((64, 64, 3), 40 * number, np.uint8) for number in range(6)]


def openssl(*words):
    subprocess.run(["openssl", *map(str, words)], check=True, capture_output=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in ("ours", "theirs"):
        request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -addext"
        files = "-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"
        openssl(*request.split(), "subjectAltName=IP:127.0.0.1", "-subj", f"/CN={name}", *files)
    for name, first in (("a.ts", 0), ("b.ts", 3)):
        times = [40 * number for number in range(first + 5, first + 8)]
        clips.write(folder / name, FRAMES[first : first + 3], times=times)
    (folder / "both.ts").write_bytes(b"".join((folder / f"{n}.ts").read_bytes() for n in "ab"))
    (folder / "key.bin").write_bytes(bytes(range(16)))
    files = "-in", folder / "b.ts", "-out", folder / "locked.ts"
    openssl("enc", "-aes-128-cbc", "-K", bytes(range(16)).hex(), "-iv", "0" * 32, *files)
    noise = np.random.default_rng(0).integers(0, 256, (6, 240, 320, 3), np.uint8)
    clips.write(folder / "index-last.mp4", list(noise))
    return folder


@pytest.fixture(autouse=True)
def trust(site, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SSL_CERT_FILE", str(site / "ours.pem"))


def tls(site, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(site / f"{name}.pem", site / f"{name}.key")
    return context


@pytest.fixture
def serve(site):
    """Starts a server, which is also a proxy, and gives its address. It notes each tunnel."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in (headers | {"Content_Length": len(body)}).items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(body)

        def do_GET(self):
            login = f"Basic {base64.b64encode(b'me:p@ss').decode()}"
            if self.path == "/moved/away":
                return self.answer(302, Location="/private/list.m3u8")
            if self.path.startswith("/private") and self.headers["Authorization"] != login:
                return self.answer(401, WWW_Authenticate='Basic realm="camera"')
            if self.path.startswith("/moved") or not (site / self.path.split("/")[-1]).exists():
                return self.answer(404)
            data = (site / self.path.split("/")[-1]).read_bytes()
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            first, last = int(first), int(last or len(data) - 1)
            self.answer(
                206, data[first : last + 1], Content_Range=f"bytes {first}-{last}/{len(data)}"
            )

        def do_CONNECT(self):
            start.tunnels.append(self.path)
            with socket.create_connection(("127.0.0.1", int(self.path.split(":")[1]))) as far:
                self.answer(200)
                other = {far: self.connection, self.connection: far}
                with suppress(OSError):
                    while data := (end := select.select(list(other), [], [])[0][0]).recv(2**16):
                        other[end].sendall(data)

    def start(certificate=None):
        server = stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if certificate:
            server.socket = tls(site, certificate).wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(server.shutdown)
        return f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"

    start.tunnels = []
    with ExitStack() as stack:
        yield start


def playlist(site, *segments):
    entries = "".join(f"#EXTINF:0.12,\n{segment}\n" for segment in segments)
    (site / "list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{entries}#EXT-X-ENDLIST\n")


def levels(address):
    return [round(frame.rgb().mean() / 40) for _, frame in sources.opened(address).frames]


def test_https_is_read_only_with_a_trusted_certificate(serve, monkeypatch):
    assert len(levels(f"{serve('ours')}/index-last.mp4")) == 6
    with pytest.raises(UnseeError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
        levels(f"{serve('theirs')}/both.ts")
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(UnseeError, match="certificate is not trusted"):
        levels(f"{serve('ours')}/both.ts")


@pytest.mark.parametrize("own", ["ours", None])
def test_every_segment_of_a_playlist_is_verified(site, serve, own):
    address, ours, theirs = f"{serve(own)}/list.m3u8", serve("ours"), serve("theirs")
    playlist(site, "a.ts", f"{ours}/b.ts")
    assert levels(address) == [0, 1, 2, 3, 4, 5]
    for segments in (("a.ts", f"{theirs}/b.ts"), (f"{theirs}/a.ts", "b.ts")):
        playlist(site, *segments)
        with pytest.raises(UnseeError, match="certificate is not trusted"):
            levels(address)
    playlist(site, (site / "a.ts").as_uri())
    with pytest.raises(UnseeError, match="other than an HTTP or HTTPS address"):
        levels(address)


def test_a_playlist_may_be_moved_and_locked_and_name_parts_of_a_file(site, serve):
    address = serve("ours").replace("//", "//me:p%40ss@")
    playlist(site, "a.ts", f'#EXT-X-KEY:METHOD=AES-128,URI="key.bin",IV=0x{"0" * 32}\nlocked.ts')
    assert levels(f"{address}/moved/away") == [0, 1, 2, 3, 4, 5]
    with pytest.raises(UnseeError, match="answers 401"):
        levels(f"{address.replace('p%40', 'pa')}/moved/away")
    a, b = ((site / name).stat().st_size for name in ("a.ts", "b.ts"))
    playlist(site, f"#EXT-X-BYTERANGE:{a}@0\nboth.ts", f"#EXT-X-BYTERANGE:{b}@{a}\nboth.ts")
    assert levels(f"{address}/list.m3u8") == [0, 1, 2, 3, 4, 5]


def test_a_proxy_is_used_for_the_playlist_and_its_segments(site, serve, monkeypatch):
    address = f"{serve('ours')}/list.m3u8"
    playlist(site, "a.ts", "b.ts")
    monkeypatch.setenv("https_proxy", serve())
    assert (len(levels(address)), len(serve.tunnels)) == (6, 3)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (len(levels(address)), len(serve.tunnels)) == (6, 3)


@pytest.mark.parametrize("scheme", ["rtsps", "rtmps"])
@pytest.mark.parametrize("certificate", ["ours", "theirs"])
def test_nothing_is_said_to_an_untrusted_stream(site, scheme, certificate):
    said = []

    def listen():
        context = tls(site, certificate)
        with suppress(OSError), context.wrap_socket(server.accept()[0], server_side=True) as line:
            said.append(line.recv(8))

    with socket.create_server(("127.0.0.1", 0)) as server:
        (listening := threading.Thread(target=listen)).start()
        with pytest.raises(UnseeError) as refusal:
            sources.opened(f"{scheme}://127.0.0.1:{server.getsockname()[1]}/live/a")
        listening.join()
    assert any(said) == (certificate == "ours") == ("not trusted" not in str(refusal.value))
