"""Clients that do not read their answers, or do not wait for them."""

import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse

import numpy as np
import psutil
import pytest
from pictures import encoded, photo
from serving import served

LARGE = encoded(np.random.default_rng(0).integers(0, 255, (2000, 2000, 3), np.uint8), "BMP")
"""Its answer of 12 MB is more than the system's buffers take."""
SMALL = encoded(photo())


def request(body, last=False, query="regions=[]"):
    head = f"POST /v1/hide?{query} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\nConnection: close" * last + b"\r\n\r\n" + body


def sent(client, data):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), 20)
    connection.sendall(data)
    return connection


def status(connection):
    return int(connection.recv(12, socket.MSG_PEEK | socket.MSG_WAITALL).split()[1])


def until(is_so):
    deadline = time.monotonic() + 20
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_unread_answers_count_against_the_bound_until_they_are_read():
    with served(setup="uploads._MOST_BYTES_IN_ALL = 30e6") as client, ExitStack() as stack:
        unread = [stack.enter_context(sent(client, request(LARGE))) for _ in range(2)]
        assert list(map(status, unread)) == [200, 200]
        assert client.post("/v1/hide?regions=[]", content=LARGE).status_code == 429
        assert client.post("/v1/hide?regions=[]", content=SMALL).status_code == 200
        with HTTPResponse(unread[0]) as reply:
            reply.begin()
            assert len(reply.read()) == len(LARGE)
        assert client.post("/v1/hide?regions=[]", content=LARGE).status_code == 200


def test_an_answer_far_larger_than_its_upload_counts_too():
    setup = "uploads._MOST_BYTES_IN_ALL = 30e6\n"
    setup += "answers.hide = lambda *_: answers.Response(bytes(40_000_000))"
    with served(setup=setup) as client:
        with sent(client, request(b"a")) as alone:
            assert status(alone) == 200
            assert client.post("/v1/hide", content=b"a").status_code == 429
        until(lambda: client.post("/v1/hide", content=b"a").status_code == 200)


@pytest.mark.slow
def test_a_client_that_does_not_read_or_ask_is_cut_off():
    script = b"GET /page/review.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with served(setup="uploads.PATIENCE = 1") as client, ExitStack() as stack:
        server = psutil.Process(client.pid)
        for data in (request(LARGE), request(LARGE) + request(SMALL), 900 * script):
            connection = stack.enter_context(sent(client, data))
            assert status(connection) == 200
            stack.callback(expect_reset, connection)
        refused = request(LARGE, query="misspelt")
        for data in (b"", b"POST /v1/hi", refused):
            stack.enter_context(sent(client, data))
        until(lambda: len(server.net_connections()) == 1)  # it only listens
        with sent(client, request(LARGE) + request(SMALL, last=True)) as reader:
            answers = b"".join(iter(lambda: reader.recv(2**20), b""))
        assert answers.count(b"HTTP/1.1 200 OK") == 2


def expect_reset(connection):
    with pytest.raises(ConnectionResetError):
        while connection.recv(2**20):
            pass


_PROBE = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
_GATED = """
import pathlib, time
uploads.usable_cores, folder = lambda: 1, pathlib.Path({folder!r})
read, redact = answers.formats.read, answers.redaction.redact

def note(step):
    with (folder / "steps").open("a") as file:
        print(step, file=file)

def gated(body):
    note("read")
    while not (folder / "go").exists():
        time.sleep(0.01)
    return read(body)

answers.formats.read = gated
answers.redaction.redact = lambda *given: note("redact") or redact(*given)
"""


@pytest.mark.slow
def test_work_for_a_client_that_has_gone_is_dropped(tmp_path):
    with served(setup=_GATED.format(folder=str(tmp_path))) as client:
        server = psutil.Process(client.pid)
        try:
            with sent(client, request(SMALL)):
                until((tmp_path / "steps").exists)
            for _ in range(40):  # more than may wait, so each must give up its place
                sent(client, request(SMALL)).close()
                with sent(client, _PROBE) as later:  # connections are taken up in their order
                    assert status(later) == 200
                until(lambda: len(server.net_connections()) == 1)
            waiting = sent(client, request(SMALL))
            assert client.get("/healthz").status_code == 200
        finally:
            (tmp_path / "go").touch()
        with waiting:
            assert status(waiting) == 200
    assert (tmp_path / "steps").read_text().split() == ["read", "read", "redact"]
