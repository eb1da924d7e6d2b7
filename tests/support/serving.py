"""The real server, on a free port of loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx


@contextmanager
def served(*options, setup=""):
    """A client for it. Whatever the server prints after its address fails the test."""
    program = f"from unsee.web import answers, uploads\n{setup}\nimport unsee.__main__"
    words = [sys.executable, "-c", program, "serve", "--port", "0", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(words, **pipes, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as server:
        try:
            address = "".join(server.stdout.readline() for _ in range(3)).split()[2]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.pid = server.pid
                yield client
        finally:
            server.terminate()
        assert server.stdout.read() == ""
