"""A real S3 server on loopback, for the benchmarks and the tests. It needs SeaweedFS's `weed`."""

import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import s3fs

BUCKET, WRITER, READER = "pictures", "writer", "reader"
_SERVICES = ("master", "volume", "filer", "s3")


@dataclass(frozen=True)
class Store:
    port: int

    def environment(self, user: str = WRITER, port: int | None = None) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}",
            "AWS_ACCESS_KEY_ID": user,
            "AWS_SECRET_ACCESS_KEY": user,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }

    @property
    def files(self) -> s3fs.S3FileSystem:
        return s3fs.S3FileSystem(
            key=WRITER,
            secret=WRITER,
            endpoint_url=f"http://127.0.0.1:{self.port}",
            client_kwargs={"region_name": "us-east-1"},
            config_kwargs={"proxies": {}},
            use_listings_cache=False,
        )

    def tree(self, folder: str) -> dict[str, bytes]:
        keys = self.files.find(f"{BUCKET}/{folder}/")
        found = self.files.cat(keys) if keys else {}
        return {key.removeprefix(f"{BUCKET}/{folder}/"): data for key, data in found.items()}


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in taken]


def _wait(store: Store, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", store.port)):
            if not store.files.exists(BUCKET):
                store.files.mkdir(BUCKET)
            store.files.pipe_file(f"{BUCKET}/ready", b"ready")
            return
        time.sleep(0.2)
    raise RuntimeError("SeaweedFS did not start")


@contextmanager
def running() -> Iterator[Store]:
    names = [f"-{service}.port{kind}" for service in _SERVICES for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    rights = {WRITER: ["Admin", "Read", "List", "Write"], READER: ["Read", "List"]}
    users = [
        {"name": name, "credentials": [{"accessKey": name, "secretKey": name}], "actions": own}
        for name, own in rights.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "users.json").write_text(json.dumps({"identities": users}))
        command = [
            *("weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"),
            *("-s3.config=users.json", "-s3.port.iceberg=0", "-master.telemetry=false"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=32"),
            "-volume.minFreeSpace=0",
            *(f"{name}={port}" for name, port in ports.items()),
        ]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:
            try:
                _wait(store := Store(ports["-s3.port"]), server)
                yield store
            finally:
                server.kill()
