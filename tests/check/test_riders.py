"""Each thing is found in a file that has it, and not in the bare file or in unsee's copy."""

import struct
import zlib
from io import BytesIO

import av
import clips
import numpy as np
import pillow_heif
import pytest
from pictures import background
from PIL import Image, PngImagePlugin

from unsee.batch.jobs import Watch
from unsee.check import findings
from unsee.check.examination import examine
from unsee.check.riders import files
from unsee.check.scope import Scope
from unsee.core.errors import UnseeError
from unsee.io.pictures import formats
from unsee.io.pictures.formats.png import chunks
from unsee.pipeline.settings import Settings

PICTURE = background(96, 80)
SCOPE = Scope.of(Settings.of(), ",".join(findings.RIDERS))
TAGGED = {"location", "owner", "serial number", "date"}
XMP = (
    b'<x:xmpmeta><rdf:RDF><rdf:Description exif:GPSLatitude="48,8.2N" aux:SerialNumber="4711">'
    b"<dc:creator><rdf:Seq><rdf:li>Anna</rdf:li></rdf:Seq></dc:creator><dc:title></dc:title>"
    b"<xmp:CreateDate>2020-01-02</xmp:CreateDate></rdf:Description></rdf:RDF></x:xmpmeta>"
)


def kinds(data):
    report = examine(BytesIO(data), SCOPE, Watch())
    assert not report.failure
    return {one.kind for one in report.findings}


def saved(format, picture=PICTURE, **options):
    buffer, image = BytesIO(), Image.fromarray(picture)
    if format == "HEIF":
        pillow_heif.from_pillow(image).save(buffer, **options)
    else:
        image.save(buffer, format, **options)
    return buffer.getvalue()


def exif(degrees=48.0):
    block = Image.Exif()
    block[0x13B], block[0x132] = "Anna", "2020:01:02 03:04:05"
    block[0x8769], block[0x8825] = {0xA431: "4711"}, {1: "N", 2: (degrees, 0.0, 0.0)}
    return block.tobytes()


def with_segment(marker, body):
    return b"\xff\xd8\xff" + struct.pack(">BH", marker, len(body) + 2) + body + saved("JPEG")[2:]


def with_chunk(name, body):
    return chunks.joined([*chunks.split(saved("PNG")), (name, body)])


def with_text(key, text):
    info = PngImagePlugin.PngInfo()
    info.add_text(key, text, zip=True)
    return saved("PNG", pnginfo=info)


def shortened():
    (_, header), *rest = chunks.split(saved("PNG"))
    return chunks.joined([(b"IHDR", header[:4] + (40).to_bytes(4) + header[8:]), *rest])


def under_alpha(format, **options):
    alpha = np.full((80, 96), 255, np.uint8)
    alpha[:, 32:] = 0
    stripes = PICTURE ^ (np.arange(96) // 4 % 2 * 128).astype(np.uint8)[:, None]
    return saved(format, np.dstack([stripes, alpha]), **options)


def with_next_picture():
    """EXIF whose second directory points to a JPEG."""
    small = saved("JPEG", PICTURE[:8, :8])
    second = struct.pack("<H" + "HHII" * 2 + "I", 2, 0x201, 4, 1, 44, 0x202, 4, 1, len(small), 0)
    return with_segment(0xE1, b"Exif\0\0II*\0" + struct.pack("<IHI", 8, 0, 14) + second + small)


def iptc(dataset):
    record = b"\x1c\x02" + struct.pack(">BH", dataset, 5) + b"Paris"
    return with_segment(0xED, b"Photoshop 3.0\x008BIM\4\4\0\0" + len(record).to_bytes(4) + record)


SECOND = {"save_all": True, "append_images": [Image.fromarray(~PICTURE)]}
CASES = {
    **{
        f"{name} in {format}": (lambda f=format, o={name: value}: saved(f, **o), TAGGED)
        for name, value, own in (
            ("exif", exif(), ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF")),
            ("xmp", XMP, ("JPEG", "WEBP", "AVIF", "HEIF")),
        )
        for format in own
    },
    **{
        f"after {format}": (lambda f=format: saved(f) + b"left over" * 9, {"bytes after the end"})
        for format in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP")
    },
    "zeros for a position": (lambda: saved("JPEG", exif=exif(0.0)), TAGGED - {"location"}),
    "xmp in PNG": (lambda: with_text("XML:com.adobe.xmp", XMP.decode()), TAGGED),
    "raw profile": (
        lambda: with_text("Raw profile type exif", f"\nexif\n9\n{exif().hex()}"),
        TAGGED,
    ),
    "text": (lambda: with_text("Anything", "Anna"), {"comment"}),
    "time": (lambda: with_chunk(b"tIME", b"\7\xe4\1\2\3\4\5"), {"date"}),
    "private chunk": (lambda: with_chunk(b"prVt", zlib.compress(b"Anna")), {"other metadata"}),
    "surplus rows": (shortened, {"cropped part"}),
    "comment in JPEG": (lambda: saved("JPEG", comment="Anna"), {"comment"}),
    "comment in GIF": (lambda: saved("GIF", comment="Anna"), {"comment"}),
    "city": (lambda: iptc(90), {"location"}),
    "by-line": (lambda: iptc(80), {"owner"}),
    "thumbnail in EXIF": (with_next_picture, {"thumbnail"}),
    "thumbnail in HEIC": (lambda: saved("HEIF", thumbnails=[32]), {"thumbnail"}),
    "MPO": (lambda: saved("MPO", **SECOND), {"second picture"}),
    "tags of a second picture": (
        lambda: saved("JPEG") + saved("JPEG", exif=exif()),
        {"second picture", *TAGGED},
    ),
    "animated AVIF": (lambda: saved("AVIF", **SECOND), {"date"}),
    "under alpha in PNG": (lambda: under_alpha("PNG"), {"colour under transparency"}),
    "under alpha in WebP": (lambda: under_alpha("WEBP", exact=True), {"colour under transparency"}),
    "under alpha in AVIF": (lambda: under_alpha("AVIF"), {"colour under transparency"}),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_found_and_is_gone_from_unsees_copy(case):
    make, expected = CASES[case]
    data = make()
    assert kinds(data) == expected
    picture = formats.read(data)
    SCOPE.redactor.cover(picture.canvases, [])
    assert kinds(formats.write(picture)) == set()


@pytest.mark.parametrize("case", CASES)
def test_damage_is_met_with_an_answer(case):
    rng, whole = np.random.default_rng(0), CASES[case][0]()
    for _ in range(40):
        data = bytearray(whole[: rng.integers(20, 2 * len(whole))])
        for place in rng.integers(12, min(len(data), 600), 6):
            data[place] = rng.choice([0, 255, rng.integers(256)])
        try:
            assert all(one.kind for one in files.of_picture(bytes(data)))
        except UnseeError as error:
            assert "not a picture" in str(error)


def test_metadata_is_told_though_the_pixels_are_damaged():
    report = examine(BytesIO(saved("JPEG", exif=exif())[:900]), SCOPE, Watch())
    assert {one.kind for one in report.findings} == TAGGED and "damaged" in report.failure


def clip(path, prepare=None, **options):
    return clips.write(path, [PICTURE] * 8, prepare=prepare, **options).read_bytes()


def tagged(file, _):
    file.metadata.update(
        location="+48.1371+011.5754/", artist="Anna", creation_time="2020-01-02T03:04:05Z"
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mov", {}), ("a.mp4", {"movflags": "use_metadata_tags"}), ("a.mkv", {})],
)
def test_a_clips_tags_and_what_follows_it(tmp_path, name, options):
    bare = clip(tmp_path / name, sounds=["aac"], **options)
    assert kinds(bare) == set()
    assert kinds(bare + b"left over" * 9) == {"bytes after the end"}
    assert kinds(clip(tmp_path / name, tagged, **options)) == {"location", "owner", "date"}


def test_a_motion_photos_video_has_its_own_location(tmp_path):
    found = kinds(saved("JPEG") + clip(tmp_path / "a.mp4", tagged))
    assert found == {"embedded video", "location", "owner", "date"}


def test_frames_that_an_edit_list_leaves_out(tmp_path):
    data = bytearray(clip(tmp_path / "a.mp4"))
    length = data.index(b"elst") + 12
    data[length : length + 4] = (int.from_bytes(data[length : length + 4]) // 2).to_bytes(4)
    assert kinds(bytes(data)) == {"trimmed part"}


def test_a_further_track_and_a_codecs_crop(tmp_path):
    def written(count, crop):
        with av.open(path := tmp_path / "a.mkv", "w") as file:
            options = {"x264-params": f"crop-rect=0,0,0,{crop}"}
            tracks = [
                file.add_stream("libx264", 25, options, width=96, height=80) for _ in range(count)
            ]
            for track in tracks:
                file.mux(track.encode(av.VideoFrame.from_ndarray(PICTURE)) + track.encode(None))
        return path.read_bytes()

    assert kinds(written(1, 0)) == set()
    assert kinds(written(2, 0)) == {"extra track"}
    assert kinds(written(1, 32)) == {"cropped part"}
