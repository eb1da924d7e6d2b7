import json
import os
import re
import signal
import subprocess
import sys
import time
from fractions import Fraction

import av
import clips
import numpy as np
import pytest
from pictures import MAGENTA, PAYLOAD, decodes, encoded, photo
from places import STORED

import unsee
from unsee.batch import local
from unsee.batch.jobs import Job, Watch
from unsee.batch.work import Hiding
from unsee.core.keyframes import Given
from unsee.core.regions import Region
from unsee.io.locations import File
from unsee.io.video.encoders import at_same_priority
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings

UNEVEN = [33, 73, 90, 200, 240, 257, 700, 740, 780, 797, 830, 1000]


def hide(source, name=None, fill=None, quality="medium", saved=None):
    job = Job(File(source), File(source.with_name(name or f"out{source.suffix}")))
    work = Hiding(Redactor.of(Settings.of(fill=fill)), saved=saved, quality=quality)
    outcome = local.attempt(work, job, Watch())
    return outcome.reason or job.target.path


@pytest.mark.parametrize(
    ("suffix", "codec", "format", "size", "sounds"),
    [
        (".mp4", "libx264", "yuv420p", (480, 320), ("aac", "aac")),
        (".mp4", "libx264", "yuv444p", (481, 321), ()),
        (".mp4", "libx265", "yuv420p10le", (480, 320), ("libopus",)),
        (".mp4", "libsvtav1", "yuv420p10le", (480, 320), ("libmp3lame",)),
        (".mov", "libx264", "yuv422p10le", (480, 320), ("pcm_s16le", "aac")),
        (".mkv", "libx264", "yuvj420p", (480, 320), ("flac", "aac", "libopus")),
        (".webm", "libvpx-vp9", "yuv420p", (481, 321), ("libopus",)),
        (".webm", "libsvtav1", "yuv420p", (480, 320), ()),
    ],
)
@pytest.mark.slow
def test_the_clip_stays_the_clip(tmp_path, suffix, codec, format, size, sounds):
    frames = clips.sliding(size=size)
    source = clips.write(tmp_path / f"in{suffix}", frames, codec, format, UNEVEN, sounds)
    out = hide(source)
    assert clips.timeline(out) == clips.timeline(source)
    assert clips.sound(out) == clips.sound(source)
    assert len(clips.sound(out)) == len(sounds)
    with av.open(source) as old, av.open(out) as new:
        assert new.streams.video[0].codec_context.name == old.streams.video[0].codec_context.name
    assert abs(clips.length(out) - clips.length(source)) <= Fraction(1, 1000)
    for before, after in zip(clips.pictures(source), clips.pictures(out), strict=True):
        assert decodes(before) == [PAYLOAD]
        assert not decodes(after)
        assert np.abs(before[250:].astype(int) - after[250:]).mean() < 3


@pytest.mark.parametrize(
    ("degrees", "mirrored"), [(90, False), (180, False), (270, False), (0, True), (90, True)]
)
@pytest.mark.slow
def test_regions_are_upright_and_the_turn_is_kept(tmp_path, run, degrees, mirrored):
    def turn(file, track):
        track.set_display_rotation(degrees, hflip=mirrored)

    def shown(stored):
        return np.rot90(stored, degrees // 90)[:, :: -1 if mirrored else 1]

    picture, ink = clips.scene((40, 60))
    source = clips.write(tmp_path / "in.mp4", [picture] * 2, prepare=turn)
    entry = json.loads(run("scan", source, "--json").stdout)["pictures"][0]
    assert (entry["height"], entry["width"]) == shown(ink).shape
    middle = np.argwhere(shown(ink)).mean(axis=0)[::-1]
    corners = np.array(entry["regions"][0]["polygon"])
    assert np.abs((corners.min(axis=0) + corners.max(axis=0)) / 2 - middle).max() < 10
    out = hide(source, fill="#ff00ff")
    matrices = [bytes(clips.decoded(path)[0].side_data["DISPLAYMATRIX"]) for path in (source, out)]
    assert matrices[0] == matrices[1]
    assert np.abs(clips.pictures(out)[1][ink].astype(int) - MAGENTA).max() < 25


def test_colour_tags_and_pixel_shape_are_kept(tmp_path):
    def tag(file, track):
        codec = track.codec_context
        codec.color_range, codec.colorspace, codec.color_primaries, codec.color_trc = 2, 9, 9, 18
        codec.sample_aspect_ratio = Fraction(4, 3)

    source = clips.write(
        tmp_path / "in.mp4", clips.sliding(3), "libx265", "yuv420p10le", prepare=tag
    )
    with av.open(hide(source, fill="#3060c0")) as file:
        frame = next(file.decode(video=0))
        assert file.streams.video[0].sample_aspect_ratio == Fraction(4, 3)
    tags = frame.color_range, frame.colorspace, frame.color_primaries, frame.color_trc
    assert tags == (2, 9, 9, 18)
    assert np.abs(frame.to_ndarray(format="rgb24")[110, 100] - np.array([48, 96, 192])).max() < 6


@pytest.mark.parametrize(
    ("codec", "format"), [("libx264", "yuv420p10le"), ("libvpx-vp9", "yuv420p")]
)
def test_lossless_leaves_other_samples_alone(tmp_path, codec, format):
    source = clips.write(tmp_path / "in.mkv", clips.sliding(3), codec, format)
    for old, new in zip(
        *map(clips.decoded, (source, hide(source, quality="lossless"))), strict=True
    ):
        before, after = old.to_ndarray(format="gray10le"), new.to_ndarray(format="gray10le")
        assert (before[220:] == after[220:]).all()
        assert (before != after).any()


@pytest.mark.parametrize("fill", ["inpaint", "mosaic", "bar"])
def test_the_output_does_not_depend_on_what_was_covered(tmp_path, fill):
    class Saved:
        def of(self, name, size):
            polygon = [(41, 41), (161, 45), (151, 171)]
            return Given(tuple(Region("x", polygon, frame=n) for n in range(3)))

        def check_once(self, name, tracks):
            pass

    outputs = []
    for name, colour in (("a", (255, 0, 0)), ("b", (0, 40, 255))):
        picture = clips.scene(None)[0]
        picture[60:100, 110:140] = colour
        source = clips.write(tmp_path / f"{name}.mkv", [picture] * 3, "ffv1")
        outputs.append((source.read_bytes(), hide(source, f"{name}2.mkv", fill, saved=Saved())))
    assert outputs[0][0] != outputs[1][0]
    assert outputs[0][1].read_bytes() == outputs[1][1].read_bytes()


@pytest.mark.parametrize("codec", ["libx264", "libx265", "libvpx-vp9", "libsvtav1"])
@pytest.mark.slow
def test_the_output_does_not_depend_on_what_memory_held(tmp_path, run, codec):
    """glibc fills fresh memory with the complement of this byte."""
    clips.write(tmp_path / "in.mkv", [picture for picture, _ in clips.focusing()], codec)
    for byte in ("1", "170"):
        run("hide", "in.mkv", "-o", f"{byte}.mkv", env=os.environ | {"MALLOC_PERTURB_": byte})
    assert (tmp_path / "1.mkv").read_bytes() == (tmp_path / "170.mkv").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's schedulers")
def test_writing_av1_leaves_the_threads_priority_as_it_was(tmp_path):
    with at_same_priority():
        source = clips.write(tmp_path / "in.mkv", clips.sliding(2), "libsvtav1")
    before = os.sched_getscheduler(0)
    assert clips.pictures(hide(source))
    assert os.sched_getscheduler(0) == before


@pytest.mark.slow
def test_nothing_else_rides_along(tmp_path, run):
    def load(file, track):
        file.metadata.update(location="+48.8584+002.2945/", title="Roe's passport")
        track.metadata["title"] = "Roe's camera"
        file.add_attachment("cover.png", "image/png", encoded(photo()))
        file.add_attachment("notes.txt", "text/plain", b"Roe's notes")
        file.set_chapters(
            [{"id": 1, "start": 0, "end": 1, "time_base": Fraction(1), "metadata": {}}]
        )

    source = clips.write(tmp_path / "in.mkv", clips.sliding(), sounds=["aac"], prepare=load)
    told = run("hide", source).stderr
    assert "hid 1 code in 12 of 12 frames" in told
    assert "dropped 1 cover picture, 1 attachment, 1 chapter, 1 location tag" in told
    assert "Sound is not examined: 1 track copied" in told
    for mark in (b"Roe", b"48.8584", b"\x89PNG"):
        assert mark in source.read_bytes()
        assert mark not in (tmp_path / "in.unsee.mkv").read_bytes()
    assert "1 sound track" in run("hide", source, "--mute", "-o", "mute.mp4").stderr
    assert clips.sound(tmp_path / "mute.mp4") == {}


def test_tags_that_are_not_utf8_are_no_obstacle(tmp_path, run):
    def name(file, track):
        file.metadata["title"] = track.metadata["title"] = "Roe's"

    source = clips.write(tmp_path / "in.mkv", clips.sliding(2), prepare=name, write_crc32="0")
    source.write_bytes(source.read_bytes().replace(b"Roe's", b"Ro\xe9\xffs"))
    assert len(clips.decoded(hide(source))) == 2
    assert run("live", "-", "--to", "live.mkv", stdin=source.read_bytes()).returncode == 0


def test_filter_files_work_on_clips(tmp_path, run):
    stored, frames = STORED / "1", clips.sliding(6)
    source = clips.write(tmp_path / "in.mp4", frames)
    words = "--filter", stored / "region.unsee", "--manifest", "m.jsonl", "-o", "a.mp4"
    assert "hid 1 decoy in 6 of 6 frames" in run("hide", source, *words).stderr
    decoys = json.loads((tmp_path / "m.jsonl").read_text())["regions"]
    assert len({str(decoy["polygon"]) for decoy in decoys}) == 1
    told = run("hide", source, "--filter", stored / "channel.unsee", "-o", "b.mp4").stderr
    assert "can be averaged" in told
    assert all(picture.std(axis=(0, 1)).max() < 3 for picture in clips.pictures(tmp_path / "b.mp4"))
    with pytest.warns(UserWarning, match="can be averaged"):
        assert len(list(unsee.load(stored / "channel.unsee").stream(frames))) == 6


@pytest.mark.slow
def test_scan_gives_times_and_its_regions_can_be_used(tmp_path, run):
    frames = [clips.scene((90, 60) if n in (3, 4, 5) else None, seed=n // 3)[0] for n in range(12)]
    source = clips.write(tmp_path / "in.mp4", frames, times=UNEVEN)
    done = run("scan", source)
    assert done.returncode == 1
    assert "1 code in 3 of 12 frames: 0:00.200-0:00.257" in done.stdout.decode()
    (tmp_path / "found.json").write_bytes(saved := run("scan", source, "--json").stdout)
    rows = json.loads(saved)["pictures"][0]["regions"]
    assert [(row["frame"], row["time"]) for row in rows] == [(3, 0.2), (4, 0.24), (5, 0.257)]
    piped = run("hide", "-", stdin=source.read_bytes()).stdout
    assert run("hide", source, "--regions", "found.json", "-o", "-").stdout == piped != b""
    (tmp_path / "found.json").write_bytes(saved.replace(b'"frame": 5', b'"frame": 12'))
    assert "frame 12; the last is 11" in run("hide", source, "--regions", "found.json").stderr
    (tmp_path / "found.json").write_bytes(saved.replace(b'"frame": 5,', b""))
    assert 'needs its "frame"' in run("hide", source, "--regions", "found.json").stderr


@pytest.mark.parametrize("harm", ["cut", "zeroed"])
@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("in.mp4", "libx264", {"movflags": "faststart"}),
        ("in.mp4", "libx264", {"movflags": "frag_every_frame+empty_moov"}),
        ("in.mkv", "libx264", {}),
        ("in.webm", "libvpx-vp9", {"live": "1"}),
    ],
)
@pytest.mark.slow
def test_a_damaged_clip_is_named_with_the_time(tmp_path, name, codec, options, harm):
    frames = [clips.scene((40, 60), seed=number)[0] for number in range(25)]
    source = clips.write(tmp_path / name, frames, codec, **options)
    hide(source).unlink()
    data, stored = source.read_bytes(), clips.stored(source)
    at, lost = stored[15][0], min(time for _, time in stored[15:])
    source.write_bytes(
        data[: at + 20] if harm == "cut" else data[:at] + bytes(5000) + data[at + 5000 :]
    )
    reason = hide(source)
    assert reason.startswith("it is damaged or cut short at 0:00.")
    early = round(lost * 1000) - int(reason.split("0:00.")[1][:3])
    assert 0 <= early <= 80  # a decoder that meets damage still holds up to two whole frames
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("harm", ["no data after it", "zeroed", "zeros to the end"])
def test_a_lost_fragment_is_damage(tmp_path, harm):
    source = clips.write(
        tmp_path / "in.mp4", clips.sliding(), movflags="frag_every_frame+empty_moov"
    )
    data, lost = source.read_bytes(), min(time for _, time in clips.stored(source)[6:])
    at = [found.start() - 4 for found in re.finditer(b"moof", data)][6]
    harmed = {
        "no data after it": data[: at + int.from_bytes(data[at : at + 4])],
        "zeroed": data[:at] + bytes(64) + data[at + 64 :],
        "zeros to the end": data[:at].ljust(len(data), b"\0"),
    }
    source.write_bytes(harmed[harm])
    assert f"damaged or cut short at 0:{lost:06.3f}" in hide(source)


@pytest.mark.parametrize(
    ("name", "options"), [("in.mp4", {"movflags": "faststart"}), ("in.mkv", {})]
)
def test_a_cut_is_timed_by_the_first_frame_to_be_missed(tmp_path, name, options):
    source = clips.write(tmp_path / name, clips.sliding(), **options)
    data, (places, times) = source.read_bytes(), zip(*clips.stored(source), strict=True)
    assert list(times) != sorted(times)  # so frames later than the first lost one can be whole
    for number, place in enumerate(places[1:], 1):
        source.write_bytes(data[: place + 8])
        assert f"cut short at 0:{min(times[number:]):06.3f}" in hide(source)


def test_a_folder_goes_on_past_a_clip_without_an_index(tmp_path, run):
    (folder := tmp_path / "trip").mkdir()
    data = clips.write(folder / "good.MOV", clips.sliding(3)).read_bytes()
    (folder / "cut.mov").write_bytes(data[: len(data) // 2])
    done = run("hide", folder)
    assert done.returncode == 2
    assert "cut.mov: FAILED, it is damaged or cut short at 0:00.000" in done.stderr
    assert [path.name for path in (tmp_path / "trip.unsee").iterdir()] == ["good.MOV"]


def test_an_output_that_cannot_hold_it_is_refused(tmp_path):
    source = clips.write(tmp_path / "in.mp4", clips.sliding(2), sounds=["aac"])
    assert "sound cannot be copied into WEBM" in hide(source, "out.webm")
    opus = clips.write(tmp_path / "in.mkv", clips.sliding(2), sounds=["libopus"])
    assert "sound cannot be copied into MOV" in hide(opus, "out.mov")
    assert "it is a clip, and cannot be written as .gif" in hide(source, "out.gif")
    (tmp_path / "a.png").write_bytes(encoded(photo()))
    assert "it is a picture, and cannot be written as .mp4" in hide(tmp_path / "a.png", "a.mp4")
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.slow
def test_an_interrupted_clip_leaves_nothing(tmp_path):
    source = clips.write(tmp_path / "in.mp4", clips.sliding(2) * 200)
    command = subprocess.Popen(
        [sys.executable, "-m", "unsee", "hide", source],
        # A run in a shell's background would hand down its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(tmp_path.glob(".unsee-*")) and command.poll() is None:
        time.sleep(0.01)
    command.send_signal(signal.SIGINT)
    assert command.wait(30) == 130
    assert list(tmp_path.iterdir()) == [source]
