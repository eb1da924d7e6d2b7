"""What a data set needs beside its pictures: some metadata, its labels, and a dashcam's formats."""

import base64
import json
import zipfile
from fractions import Fraction
from io import BytesIO

import av
import clips
import numpy as np
import pillow_heif
import pytest
from pictures import decodes, encoded, opened, photo
from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag

from unsee.io.video import spherical

pillow_heif.register_heif_opener()
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF><rdf:Description dc:creator="Anna Private"'
    b' xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"'
    b' GPano:ProjectionType="equirectangular" GPano:CaptureSoftware="Anna Private">'
    b"<GPano:PoseHeadingDegrees>12.5</GPano:PoseHeadingDegrees></rdf:Description></rdf:RDF></x:xmpmeta>"
)


@pytest.fixture
def hide(call):
    """The status and the report."""
    return lambda *words: call("hide", *words)[::2]


def exif():
    made = Image.Exif()
    made.update({Tag.Make: "Acme", Tag.Artist: "Anna Private", Tag.DateTime: "Anna Private"})
    made[IFD.Exif] = {Tag.DateTimeOriginal: "2024:05:06 07:08:09", Tag.BodySerialNumber: "Private"}
    made[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48.0, 8.0, 30.5)}
    return made.tobytes()


def groups_in(data):
    with opened(data) as image:
        own = image.getexif()
        found = {
            "camera": own.get(Tag.Make) == "Acme",
            "time": own.get_ifd(IFD.Exif).get(Tag.DateTimeOriginal) == "2024:05:06 07:08:09",
            "location": own.get_ifd(IFD.GPSInfo).get(GPS.GPSLatitude) == (48, 8, 30.5),
        }
    return {name for name, is_there in found.items() if is_there}


@pytest.mark.parametrize("wanted", ["", "location", "Time, camera", "location,time,camera"])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_only_the_groups_that_were_asked_for_are_kept(hide, tmp_path, format, wanted):
    (tmp_path / "a").write_bytes(data := encoded(photo(), format, exif=exif()))
    assert (groups_in(data), b"Private" in data) == ({"location", "time", "camera"}, True)
    status, said = hide("a", "-o", "b", *["--keep-metadata", wanted] * bool(wanted))
    made, names = (tmp_path / "b").read_bytes(), set(wanted.lower().replace(",", " ").split())
    assert (status, groups_in(made), b"Private" in made, decodes(made)) == (0, names, False, [])
    assert ("Metadata kept" in said) == bool(names)
    assert all(f"{name} in 1 picture" in said for name in names)


@pytest.mark.parametrize("name", ["b.jpg", "b.webp", "b.png", "b.tiff"])
def test_a_panorama_stays_one(call, hide, tmp_path, name):
    (tmp_path / "a.jpg").write_bytes(encoded(photo(), "JPEG", xmp=XMP))
    assert "Metadata kept: panorama in 1 picture" in hide("a.jpg", "-o", name)[1]
    made = (tmp_path / name).read_bytes()
    assert b'ProjectionType="equirectangular"' in made
    assert b'PoseHeadingDegrees="12.5"' in made
    assert b"Private" not in made
    assert call("check", name, "--kinds", "codes")[0] == 0


def test_an_unknown_group_is_refused(hide):
    status, said = hide("a.jpg", "--keep-metadata", "gps")
    assert (status, "takes location, time, camera" in said) == (2, True)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv"])
def test_a_clip_keeps_the_groups_that_were_asked_for(hide, tmp_path, suffix):
    def tagged(file, track):
        tags = {"location": "+48.1400+011.5800/", "creation_time": "2024-05-06T07:08:09.000000Z"}
        file.metadata.update(tags, comment="Private")

    clips.write(tmp_path / f"a.{suffix}", clips.sliding(2), prepare=tagged)
    assert "dropped 1 location tag" in hide(f"a.{suffix}", "-o", f"plain.{suffix}")[1]
    said = hide(f"a.{suffix}", "-o", f"kept.{suffix}", "--keep-metadata", "location,time")[1]
    assert "location in 1 clip, time in 1 clip" in said
    assert "dropped" not in said
    for name, expected in (("a", [1, 1, 1]), ("plain", [0, 0, 0]), ("kept", [1, 1, 0])):
        with av.open(tmp_path / f"{name}.{suffix}") as file:
            values = " ".join(file.metadata.values())
        assert [text in values for text in ("+48.14", "2024-05-06", "Private")] == expected


def is_spherical(path):
    """By FFmpeg's reading."""
    return any("SPHERICAL" in str(kind) for kind in clips.decoded(path)[0].side_data)


@pytest.mark.parametrize("made", ["mp4", "mkv"])
@pytest.mark.parametrize(("given", "container"), [("mp4", "mp4"), ("mkv", "matroska")])
def test_a_360_degree_clip_stays_one(call, hide, tmp_path, given, container, made):
    def with_room(file, track):
        track.metadata["title"] = spherical.ROOM

    options = {"write_crc32": "0"} if given == "mkv" else {}
    path = clips.write(tmp_path / f"a.{given}", clips.sliding(2), prepare=with_room, **options)
    assert not is_spherical(path)
    spherical.write(path, container, spherical.Sphere(1, bytes(20), (90, 0, 0)))
    assert "Metadata kept: panorama in 1 clip" in hide(path.name, "-o", f"b.{made}")[1]
    assert is_spherical(path)
    assert is_spherical(tmp_path / f"b.{made}")
    assert call("check", f"b.{made}", "--kinds", "codes")[0] == 0


def test_labels_are_copied_and_listed(hide, tmp_path):
    files = {"images/a.png": encoded(photo()), "labels/a.TXT": b"BMW\nAudi\n" * 9, "notes.md": b"x"}
    for name, data in files.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    options = "in", "-o", "out", "--copy", "labels/*.txt", "--copy", "*.png", "--resume"
    for _ in range(2):
        status, said = hide(*options, "--manifest", "log.jsonl")
        assert (status, "NOT examined: 1 file" in said) == (0, True)
    assert (tmp_path / "out/labels/a.TXT").read_bytes() == files["labels/a.TXT"]
    assert not decodes((tmp_path / "out/images/a.png").read_bytes())
    assert not (tmp_path / "out/notes.md").exists()
    rows = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    assert [(row["status"], "output" in row) for row in rows] == [
        ("done", True),
        ("not examined", True),
        ("not examined", False),
    ]


def zipped(data):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.bmp", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.json", b'{"imageData": "%s"}' % base64.b64encode(encoded(photo(), "JPEG"))),
        ("a.txt", encoded(photo(), "PPM")),
        ("a.bin", b"header" + encoded(photo())),
        ("b.json", base64.b64encode(b"\xff\xd8\xff\xe1\x23\x30" + bytes(99))),
        ("c.json", base64.b64encode(encoded(photo(), "WEBP"))),
        ("a.y4m", b"YUV4MPEG2 W16 H16 F25:1 C420\nFRAME\n" + b"x" * 384),
        ("a.svg", b"<svg/>"),
        ("a.pdf", b"%PDF-1.4"),
        ("a.zip", zipped(encoded(photo(), "BMP"))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_picture_is_copied(hide, tmp_path, name, data):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / name).write_bytes(data)
    assert hide("in", "-o", "out", "--copy", "*")[0] == 2
    assert not (tmp_path / "out" / name).exists()


@pytest.mark.parametrize(
    ("suffix", "codec", "format", "sound"),
    [
        ("avi", "mjpeg", "yuvj420p", "pcm_s16le"),
        ("avi", "libx264", "yuv420p", "pcm_s16le"),
        ("ts", "libx264", "yuv420p", "aac"),
        ("ts", "mpeg2video", "yuv420p", "mp2"),
    ],
)
def test_a_dashcams_clip_is_read(hide, tmp_path, suffix, codec, format, sound):
    def at_25(file, track):
        track.time_base = track.codec_context.time_base = Fraction(1, 25)

    (tmp_path / "in").mkdir()
    path = tmp_path / "in" / f"a.{suffix}"
    clips.write(path, clips.sliding(8), codec, format, sounds=[sound], prepare=at_25)
    assert decodes(clips.pictures(path)[0])
    status, said = hide("in", "-o", "out", "--copy", "*")
    assert (status, f"give --include {suffix}" in said) == (0, True)
    assert not (tmp_path / "out").exists()
    assert hide("in", "-o", "out", "--include", "avi,ts")[0] == 0
    assert hide(str(path.rename(tmp_path / "clip")), "-o", "b.mkv")[0] == 0
    for made in (tmp_path / "out" / path.name, tmp_path / "b.mkv"):
        frames = clips.decoded(made)
        times = sorted(frame.time for frame in frames)
        assert np.allclose(np.diff(times), [0.04] * 7, atol=0.002)
        assert not any(map(decodes, clips.pictures(made)))
        assert clips.sound(made)
    (tmp_path / "cut").write_bytes((tmp_path / "clip").read_bytes()[:-3001])
    assert "cut short" in hide("cut", "-o", "c.mkv")[1]
