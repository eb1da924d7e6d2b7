"""The download, from a stand-in for the hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from platformdirs import user_cache_path

from unsee.detectors.faces import model

GRAPH = b"stands in for the network"
_PROGRAM = f"""
import sys, unsee
from unsee.detectors.faces import model
model._SHA256 = {hashlib.sha256(GRAPH).hexdigest()!r}
try:
    print(model.graph() == {GRAPH!r}, "huggingface_hub" in sys.modules)
except unsee.UnseeError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append((self.path, str(self.headers)))
        self.send_response(200 if self.server.file else 404)
        self.send_header("X-Repo-Commit", model._REVISION)
        self.send_header("ETag", '"0123"')
        self.send_header("Content-Length", str(len(self.server.file)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.file)


@pytest.fixture
def hub(monkeypatch):
    for name in list(os.environ):
        if name.startswith("HF_") or name == "UNSEE_MODELS":
            monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.file = [], GRAPH
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def copy():
    """Where every release has kept it."""
    return user_cache_path("unsee", appauthor=False, ensure_exists=True) / model.NAME


def got(**settings):
    """In a new process, since the hub's client reads its settings once."""
    words = [sys.executable, "-c", _PROGRAM]
    done = subprocess.run(words, env=os.environ | settings, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.strip()


@pytest.mark.slow
def test_the_pinned_file_is_fetched_once_and_nothing_is_told(hub, copy):
    assert got(HF_TOKEN="hf_private") == "True True"
    place = f"/opencv/face_detection_yunet/resolve/{model._REVISION}/{model.NAME}"
    assert {path for path, _ in hub.asked} == {place}
    assert not any("hf_private" in told or "torch" in told for _, told in hub.asked)
    hub.asked.clear()
    assert got() == "True False"
    copy.write_bytes(b"damaged")
    assert got() == "True True"
    assert (hub.asked, copy.read_bytes()) == ([], GRAPH)


@pytest.mark.slow
def test_a_wrong_file_is_refused_and_then_replaced(hub, copy):
    hub.file = GRAPH.upper()
    assert "wrong SHA-256" in got()
    assert not copy.exists()
    assert "is damaged, and HF_HUB_OFFLINE" in got(HF_HUB_OFFLINE="1")
    hub.file = GRAPH
    assert got() == "True True"


def test_an_earlier_releases_copy_serves_offline(hub, copy):
    assert "not here yet, and HF_HUB_OFFLINE" in got(HF_HUB_OFFLINE="1")
    copy.write_bytes(GRAPH)
    assert got(HF_HUB_OFFLINE="1") == "True False"
    assert hub.asked == []


@pytest.mark.slow
def test_without_the_hub_it_fails_at_once_and_says_what_to_do(hub):
    hub.file = b""
    assert "404" in got()
    hub.shutdown()
    hub.server_close()
    start, told = time.monotonic(), got()
    assert time.monotonic() - start < 15  # the client's own retries take over 20 s
    assert "cannot be downloaded from http://127.0.0.1" in told and "UNSEE_MODELS" in told
