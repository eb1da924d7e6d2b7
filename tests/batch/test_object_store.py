"""Against a real S3 server."""

import json
import os
import shutil
import socket
import threading
from contextlib import contextmanager, suppress

import clips
import pytest
from pictures import decodes, encoded, photo

from benchmarks import store as stores
from benchmarks.store import BUCKET, READER

pytestmark = pytest.mark.slow
S3 = f"s3://{BUCKET}"
PICTURES = {f"{name}.jpg": encoded(photo(n), "JPEG") for n, name in enumerate(["a", "b c/é", "d"])}


@pytest.fixture(scope="module")
def store():
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS")
    with stores.running() as store:
        store.files.pipe({f"{BUCKET}/in/{name}": data for name, data in PICTURES.items()})
        yield store


@pytest.fixture
def hide(run, store):
    def command(*arguments, **connection):
        return run("hide", *arguments, env=os.environ | store.environment(**connection))

    return command


def test_a_folder_comes_out_as_on_disk_and_resumes(store, hide, tmp_path):
    clip = clips.write(tmp_path / "clip.mp4", clips.sliding(3)).read_bytes()
    for name, data in (PICTURES | {"clip.mp4": clip}).items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        store.files.pipe_file(f"{BUCKET}/both/{name}", data)
    options = f"{S3}/both", "-o", f"{S3}/out", "--manifest", f"{S3}/log.jsonl", "--resume"
    assert hide(*options).returncode == hide("in", "-o", "out").returncode == 0
    made = store.tree("out")
    assert made == {
        name: (tmp_path / "out" / name).read_bytes() for name in (*PICTURES, "clip.mp4")
    }
    assert decodes(PICTURES["a.jpg"])
    assert not decodes(made["a.jpg"])
    store.files.pipe_file(f"{BUCKET}/both/d.jpg", PICTURES["a.jpg"])
    assert "Skipped: 3 files" in hide(*options).stderr
    assert store.tree("out")["d.jpg"] == made["a.jpg"]
    rows = list(map(json.loads, store.files.cat_file(f"{BUCKET}/log.jsonl").splitlines()))
    assert [row["output"] for row in rows] == [f"{S3}/out/{name}" for name in sorted(made)]


def test_a_listing_goes_on_past_a_thousand_keys(store, hide):
    store.files.pipe({f"{BUCKET}/many/{number:04}.txt": b"" for number in range(1001)})
    store.files.pipe_file(f"{BUCKET}/many/last.jpg", PICTURES["a.jpg"])
    done = hide(f"{S3}/many", "-o", f"{S3}/few", "--copy", "1000.txt")
    assert "Not examined, and not copied: 1000 files" in done.stderr
    assert store.tree("few").keys() == {"1000.txt", "last.jpg"}


def test_a_list_in_the_store_and_a_filter_on_ray(store, hide, tmp_path):
    store.files.pipe_file(f"{BUCKET}/list.txt", f"{S3}/in/a.jpg\n{S3}/in/d.jpg\n".encode())
    done = hide("--files-from", f"{S3}/list.txt", "-o", f"{S3}/ray", "--engine", "ray")
    assert done.returncode == 0
    made = store.tree(f"ray/{BUCKET}/in")
    assert made.keys() == {"a.jpg", "d.jpg"}
    assert not any(map(decodes, made.values()))


def test_nothing_is_replaced_unasked(store, hide):
    store.files.pipe_file(f"{BUCKET}/taken/a.jpg", b"mine")
    assert "give --overwrite" in hide(f"{S3}/in", "-o", f"{S3}/taken").stderr
    assert store.tree("taken")["a.jpg"] == b"mine"
    done = hide(f"{S3}/in/a.jpg", "-o", f"{S3}/in/a.jpg", "--overwrite")
    assert (done.returncode, store.tree("in")) == (2, PICTURES)


def test_a_refused_write_fails_the_run(store, hide):
    done = hide(f"{S3}/in", "-o", f"{S3}/refused", user=READER)
    assert (done.returncode, done.stderr.count("cannot be written")) == (2, 3)
    assert store.tree("refused") == {}


@contextmanager
def unreliable(store, drops):
    """A proxy's port. It drops this many connections in the middle of an upload's body."""
    left = iter(range(drops))

    def pass_on(source, target, is_upward):
        with suppress(OSError):
            while data := source.recv(2**16):
                if is_upward and b"JFIF" in data and next(left, None) is not None:
                    target.sendall(data[: data.index(b"JFIF") + 100])
                    break
                target.sendall(data)
        for one in (source, target):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
        source.close()

    def serve():
        with suppress(OSError):
            while near := server.accept()[0]:
                far = socket.create_connection(("127.0.0.1", store.port))
                for ends in ((near, far, True), (far, near, False)):
                    threading.Thread(target=pass_on, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1]
    assert drops > 100 or next(left, None) is None


def test_an_object_is_whole_or_absent_when_the_connection_drops(store, hide, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with unreliable(store, 1000) as port:
        done = hide(f"{S3}/in/a.jpg", "-o", f"{S3}/dropped/a.jpg", port=port)
    assert (done.returncode, store.tree("dropped")) == (2, {})
    with unreliable(store, 1) as port:
        done = hide(f"{S3}/in/a.jpg", "-o", f"{S3}/dropped/a.jpg", port=port)
    assert done.returncode == 0
    assert not decodes(store.tree("dropped")["a.jpg"])
