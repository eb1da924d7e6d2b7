import errno
import functools
import http.server
import io
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import types
from contextlib import nullcontext
from fractions import Fraction
from types import SimpleNamespace

import av
import clips
import cv2
import numpy as np
import pytest
from pictures import MAGENTA, PAYLOAD, decodes

from unsee.core.errors import UnseeError
from unsee.io.live import relay, sinks, sources
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings
from unsee.pipeline.tracking import painter, tracker

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "unsee", "live"]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = clips.write(tmp_path_factory.mktemp("live") / "in.mkv", clips.sliding(40))
    assert all(decodes(picture) == [PAYLOAD] for picture in clips.pictures(path))
    return path


def is_safe(pictures, least=5):
    """Enough frames, none with the code, and each with the scene."""
    return len(pictures) >= least and all(p.mean() > 60 and not decodes(p) for p in pictures)


def relayed(name, delay=0.0, fill=None):
    """Each frame that reaches the sink: when, its own time, and its picture."""
    sent = []
    passing = relay.Relay(
        sources.opened(str(name)), Redactor.of(Settings.of(fill=fill)), delay, print
    )
    passing.run(lambda seconds, frame: sent.append((time.monotonic(), seconds, frame.rgb())))
    return sent, passing.tally


def test_a_real_reader_gets_safe_frames_from_the_pipe(clip):
    with subprocess.Popen([*COMMAND, clip, "--to", "-"], stdout=subprocess.PIPE) as command:
        assert is_safe(clips.pictures(command.stdout))
    assert command.returncode == 0


def test_a_reader_that_leaves_ends_it_quietly(clip):
    pipe = subprocess.PIPE
    with subprocess.Popen([*COMMAND, clip, "--to", "-"], stdout=pipe, stderr=pipe) as command:
        assert command.stdout.read(9) == b"YUV4MPEG2"
        command.stdout.close()
        assert b"Error" not in command.stderr.read()
    assert command.returncode == 0


@pytest.mark.parametrize("name", ["out.mp4", "out.webm"])
def test_ctrl_c_leaves_a_playable_file(clip, tmp_path, name):
    header = b"YUV4MPEG2 W480 H320 F25:1 Ip A1:1 C420mpeg2\n"
    with subprocess.Popen(
        [*COMMAND, "-", "--to", tmp_path / name], stdin=subprocess.PIPE
    ) as command:
        command.stdin.write(header)
        for frame in clips.decoded(clip):
            command.stdin.write(b"FRAME\n" + frame.to_ndarray().tobytes())
            time.sleep(0.04)
        command.send_signal(signal.SIGINT)
        assert command.wait(30) == 0  # with its source still open, and silent
    assert is_safe(clips.pictures(tmp_path / name))


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_a_kill_leaves_every_frame_that_is_a_second_old(tmp_path, suffix):
    path, pipe = tmp_path / f"out{suffix}", subprocess.PIPE
    with subprocess.Popen([*COMMAND, "-", "--to", path], stdin=pipe, stderr=pipe) as command:
        command.stdin.write(b"YUV4MPEG2 W64 H64 F25:1 Ip A1:1 C420mpeg2\n")

        def feed(*levels):
            for level in levels:
                command.stdin.write(b"FRAME\n" + bytes([level] * 4096 + [128] * 2048))
                command.stdin.flush()
                time.sleep(0.04)

        feed(*[50] * 8)
        assert command.stderr.readline().startswith(b"Live")
        feed(100, 100, 100, 200)
        time.sleep(1.1)  # the source is slow, and no later frame pushes the last one out
        command.kill()
    levels = [round(frame.to_ndarray()[0, 0] / 50) for frame in clips.decoded(path)]
    assert (levels == sorted(levels), levels[-1]) == (True, 4)
    assert sources.opened(str(path)).layout.size == (64, 64)


@pytest.mark.parametrize(("number", "is_quiet"), [(errno.EINVAL, True), (errno.ENOSPC, False)])
def test_a_closed_pipe_on_windows_is_no_error_and_a_full_disk_is(
    clip, monkeypatch, number, is_quiet
):
    class Closed(io.RawIOBase):
        def writable(self):
            return True

        def write(self, data):
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr("unsee.core.errors.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(sinks, "open", lambda *a, **k: io.BufferedWriter(Closed()), raising=False)
    source = sources.opened(str(clip))
    passing = relay.Relay(source, Redactor.of(Settings.of()), 0, print)
    named = pytest.raises(UnseeError, match=r"the pipe cannot be written .No space.*give --to")
    sink = sinks.named("-", overwrite=False)
    with nullcontext() if is_quiet else named, sink(source.layout, source.rate) as send:
        passing.run(send)
    assert passing.tally.sent == 0


def test_an_address_on_loopback_is_read_and_its_secrets_are_not_printed(clip, run, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=clip.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, direct = f"http://me:hunter2@127.0.0.1:{server.server_port}", {"no_proxy": "*"}
        good = run("live", f"{address}/in.mkv?k=hunter2", "--to", "a.mkv", env=os.environ | direct)
        bad = run("live", f"{address}/hunter2.mkv", "--to", "b.mkv", env=os.environ | direct)
        server.shutdown()
    assert (good.returncode, bad.returncode) == (0, 2)
    assert is_safe(clips.pictures(tmp_path / "a.mkv"))
    assert "404" in bad.stderr
    assert "hunter2" not in good.stderr + bad.stderr
    assert not (tmp_path / "b.mkv").exists()


def test_a_slow_filter_drops_frames_and_stays_current(clip, monkeypatch):
    push = tracker.Tracker.push
    monkeypatch.setattr(tracker.Tracker, "push", lambda *a: time.sleep(0.2) or push(*a))
    sent, tally = relayed(clip)
    assert tally.arrived == 40 > 3 * len(sent)
    assert sent[-1][1] == pytest.approx(39 * 0.04)
    assert is_safe([picture for _, _, picture in sent], 2)


@pytest.mark.parametrize("step", [(tracker, "search"), (painter.Painter, "_fill")])
def test_an_error_gives_blank_frames_and_it_goes_on(clip, monkeypatch, step):
    real, calls = getattr(*step), []

    def failing(*arguments):
        calls.append(1)
        if len(calls) in (3, 4):
            raise RuntimeError(PAYLOAD)
        return real(*arguments)

    monkeypatch.setattr(*step, failing)
    sent, tally = relayed(clip, delay=1)
    assert tally.blank == {"unsee failed (RuntimeError)": 2}
    assert sum(picture.max() == 0 for _, _, picture in sent) == 2
    assert is_safe([picture for _, _, picture in sent if picture.any()])


def test_delay_covers_a_code_before_it_is_recognised(tmp_path):
    pictures, inks = zip(*clips.focusing(), strict=True)
    times = [0, *range(500, 1100, 40)]  # the first frame is not dropped, even on a busy machine
    path = clips.write(tmp_path / "in.mp4", pictures, times=times)

    def painted(delay):
        _, seconds, picture = relayed(path, delay, "#ff00ff")[0][0]
        assert seconds == 0
        return (np.abs(picture[inks[0]].astype(int) - MAGENTA).max(axis=1) < 25).mean()

    assert (painted(0), painted(relay.MOST_DELAY)) == (0, 1)


def test_a_recording_of_unknown_length_is_paced_and_gets_square_pixels(tmp_path):
    def widen(file, track):
        track.codec_context.sample_aspect_ratio = Fraction(3, 2)

    path = clips.write(tmp_path / "in.mkv", clips.sliding(25), prepare=widen, live="1")
    sent, _ = relayed(path)
    assert len(sent) > 3
    assert sent[0][2].shape == (320, 720, 3)


def test_a_turned_clip_goes_out_upright(tmp_path):
    picture = clips.scene(None, size=(481, 321))[0]
    turn = lambda file, track: track.set_display_rotation(90)  # noqa: E731
    path = clips.write(tmp_path / "in.mp4", [picture], format="yuv444p10le", prepare=turn)
    upright = relayed(path)[0][0][2]
    assert np.abs(upright - np.rot90(picture)[:480, :320].astype(int)).mean() < 5


def test_from_a_stand_in_camera_to_a_stand_in_virtual_one(monkeypatch):
    waiting, shown, asked = clips.sliding(12), [], []

    class Camera:
        def __init__(self, *settings):
            self.isOpened, self.send = lambda: True, shown.append
            self.get = self.release = lambda *settings: 0
            self.set = lambda *setting: asked.append(setting)

        def __enter__(self):
            return self

        def __exit__(self, *error):
            return None

        def read(self):
            time.sleep(0.1)
            return (True, waiting.pop(0)[..., ::-1].copy()) if waiting else (False, None)

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    monkeypatch.setitem(sys.modules, "pyvirtualcam", types.SimpleNamespace(Camera=Camera))
    monkeypatch.setattr(sinks.extras, "check", lambda *names: None)
    source = sources.opened("0")
    passing = relay.Relay(source, Redactor.of(Settings.of()), 0, print)
    with sinks.named("camera", overwrite=False)(source.layout, Fraction(30)) as send:
        passing.run(send)
    assert asked[0] == (cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))  # before its size
    assert is_safe(shown[:-1], 3)
    assert np.abs(shown[0][250:] - clips.scene(None)[0][250:].astype(int)).mean() < 3
    assert shown[-1].max() == 0
    assert passing.tally.failure == "the camera gives no picture"


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_window_opens(clip):
    pytest.importorskip("tkinter")
    done = subprocess.run(["xvfb-run", "-a", *COMMAND, clip, "--to", "window"], capture_output=True)
    assert done.returncode == 0
    assert b"Frames: 40 came" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["in.mkv", "--to", "in.mkv", "--overwrite"], "never overwritten"),
        (["in.mkv", "--to", "out.gif"], "--to takes"),
        (["in.mkv", "--to", "out.mp4", "--delay", "60"], "from 0 to 5 seconds"),
        (["photo.png", "--to", "out.mp4"], "not a clip"),
        (["srt://127.0.0.1:9", "--to", "out.mp4"], "srt:// is not supported"),
        (["gone.mp4", "--to", "out.mp4"], "No such file"),
    ],
)
def test_mistakes_are_named(clip, run, tmp_path, words, cause):
    shutil.copy(clip, tmp_path)
    done = run("live", *words)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert not list(tmp_path.glob("out*"))
    with av.open(tmp_path / "in.mkv") as file:
        assert file.duration
