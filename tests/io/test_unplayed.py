"""What a player does not show or play of a clip is not in its output."""

import json
import struct

import av
import clips
import numpy as np
import pytest
from pictures import PAYLOAD, decodes
from test_video import hide

from unsee.io.live import sources

RATE, SECRET, PLAIN = 48000, 3000, 440  # hertz


def live(path):
    return [frame.rgb() for _, frame in sources.opened(str(path)).frames]


def element(name, body):
    return bytes.fromhex(name) + (len(body) | 1 << 56).to_bytes(8) + body


def matroska(path, codec, size, blocks, video=b""):
    """One video track. A block is a packet, and its transparency or None."""
    video += element("b0", size[0].to_bytes(2)) + element("ba", size[1].to_bytes(2))
    track = element("d7", b"\1") + element("83", b"\1") + element("86", codec)
    cluster = element("e7", b"\0")
    for number, (packet, alpha) in enumerate(blocks):
        group = element("a1", b"\x81" + (40 * number).to_bytes(2) + b"\0" + packet)
        if alpha:
            group += element("75a1", element("a6", element("ee", b"\1") + element("a5", alpha)))
        cluster += element("a0", group)
    segment = element("1549a966", element("2ad7b1", (10**6).to_bytes(3)))
    segment += element("1654ae6b", element("ae", track + element("e0", video)))
    segment += element("1f43b675", cluster)
    path.write_bytes(
        element("1a45dfa3", element("4282", b"matroska")) + element("18538067", segment)
    )
    return path


def packets(path):
    with av.open(path) as file:
        return [bytes(packet) for packet in file.demux(video=0) if packet.size]


def box(name, body):
    return (len(body) + 8).to_bytes(4) + name + body


def splice(path, parents, at, removed, added):
    """Change bytes in an MP4's header, inside the last boxes before them that have these names."""
    data = bytearray(path.read_bytes())
    for name in parents:
        start = data.rindex(name, 0, at) - 4
        size = int.from_bytes(data[start : start + 4]) + len(added) - removed
        data[start : start + 4] = size.to_bytes(4)
    data[at : at + removed] = added
    path.write_bytes(data)


def edit(path, track, edits, rate=1):
    """Each edit is a start, or None for a pause, and a length, in seconds."""
    data = path.read_bytes()
    at = movie = data.rindex(b"moov")
    for _ in range(track + 1):
        at = data.index(b"elst", at + 1)
    units = [
        int.from_bytes(data[place + 16 : place + 20])
        for place in (data.index(b"mvhd", movie), data.index(b"mdhd", at))
    ]
    rows = b"".join(
        struct.pack(
            ">Iii",
            round(length * units[0]),
            -1 if start is None else round(start * units[1]),
            int(rate * 65536),
        )
        for start, length in edits
    )
    table = box(b"elst", len(edits).to_bytes(8) + rows)
    splice(path, (b"moov", b"trak", b"edts"), at - 4, int.from_bytes(data[at - 4 : at]), table)


def layered(path, codec, format, colour, alpha):
    if codec in ("libvpx", "libvpx-vp9", "libsvtav1"):

        def full(file, track):
            track.codec_context.color_range = 2

        planes = [
            packets(clips.write(path, [colour] * 2, codec, format)),
            packets(clips.write(path, [np.dstack([alpha] * 3)] * 2, codec, prepare=full)),
        ]
        name = {"libvpx": b"V_VP8", "libvpx-vp9": b"V_VP9", "libsvtav1": b"V_AV1"}[codec]
        blocks = zip(*planes, strict=True)
        return matroska(path, name, alpha.shape[::-1], blocks, element("53c0", b"\1"))
    if format == "pal8":
        palette = np.uint8([(level % 2 * 255, level, level, level) for level in range(256)])
        indices = colour[..., 1] // 2 * 2 + (alpha > 0)
        frames = [av.VideoFrame.from_ndarray((indices, palette), "pal8") for _ in range(2)]
    else:
        frames = [av.VideoFrame.from_ndarray(np.dstack([colour, alpha]), "rgba") for _ in range(2)]
    with av.open(path, "w") as file:
        track = file.add_stream(codec, 25)
        own = track.codec_context
        (own.height, own.width), own.pix_fmt = alpha.shape, format
        for frame in [*frames, None]:
            file.mux(track.encode(frame))
    return path


@pytest.mark.parametrize(
    ("suffix", "codec", "format"),
    [
        (".mov", "prores_ks", "yuva444p10le"),
        (".mov", "qtrle", "argb"),
        (".mov", "png", "rgba64be"),
        (".mov", "png", "ya8"),
        (".mov", "png", "pal8"),
        (".mkv", "ffv1", "yuva420p"),
        (".mkv", "libvpx", "yuv420p"),
        (".mkv", "libvpx-vp9", "yuv420p"),
        (".mkv", "libsvtav1", "yuv420p"),
    ],
)
def test_colour_under_transparency_is_gone(tmp_path, suffix, codec, format):
    colour, alpha = np.full((96, 192, 3), 200, np.uint8), np.full((96, 192), 255, np.uint8)
    colour[:, 16:48], alpha[:, :64], alpha[:, 64:128] = 60, 0, 255 if format == "pal8" else 128
    source = layered(tmp_path / f"in{suffix}", codec, format, colour, alpha)
    assert np.ptp(clips.pictures(source)[0][:, :56]) > 100
    for picture in (*clips.pictures(hide(source)), *live(source)):
        assert picture[:, :56].max() <= 2
        assert abs(picture[:, 72:120].mean() - 200 * (alpha[0, 90] / 255)) < 4
        assert abs(picture[:, 136:].mean() - 200) < 4


@pytest.mark.parametrize(
    ("suffix", "codec", "format"), [(".mov", "png", "rgba"), (".mkv", "ffv1", "yuva444p16le")]
)
def test_no_trace_of_it_reaches_the_visible_pixels(tmp_path, suffix, codec, format):
    random = np.random.default_rng(0)
    alpha, outputs = random.choice(np.uint8([0, 90, 255]), (65, 67)), []
    for name in "ab":
        noise = random.integers(0, 256, (65, 67, 3), np.uint8)
        colour = np.where(alpha[..., None] > 0, np.uint8(120), noise)
        source = layered(tmp_path / f"{name}{suffix}", codec, format, colour, alpha)
        outputs.append((source.read_bytes(), hide(source, f"{name}2.mkv", quality="lossless")))
    assert outputs[0][0] != outputs[1][0]
    assert outputs[0][1].read_bytes() == outputs[1][1].read_bytes()


def cropped(path, picture, crop, degrees=0):
    (left, right, top, bottom), (height, width) = crop, picture.shape[:2]
    if path.suffix == ".mkv":
        stored = packets(clips.write(path, [picture] * 2, "libvpx-vp9"))
        sides = zip(("54cc", "54dd", "54bb", "54aa"), crop, strict=True)
        video = b"".join(element(name, side.to_bytes(2)) for name, side in sides)
        video += element("7670", element("7675", struct.pack(">d", degrees)))
        return matroska(path, b"V_VP9", (width, height), [(one, None) for one in stored], video)
    clips.write(path, [picture] * 2, prepare=lambda _, track: track.set_display_rotation(degrees))
    size = width - left - right, 1, height - top - bottom, 1
    aperture = box(b"clap", struct.pack(">8i", *size, left - right, 2, top - bottom, 2))
    parents = b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"
    splice(path, parents, path.read_bytes().rindex(b"avcC") - 4, 0, aperture)
    return path


@pytest.mark.parametrize(
    ("name", "crop", "degrees"),
    [
        ("in.mp4", (60, 20, 0, 40), 0),
        ("in.mov", (61, 19, 31, 7), 90),
        ("in.mkv", (0, 0, 30, 50), 0),
        ("in.mkv", (33, 10, 21, 4), -90),
    ],
)
@pytest.mark.slow
def test_what_lies_outside_a_crop_is_gone(tmp_path, run, name, crop, degrees):
    (left, right, top, bottom), (scene, ink) = crop, clips.scene((140, 80))
    inside, picture = np.s_[top : 320 - bottom, left : 480 - right], np.zeros_like(scene)
    picture[..., 1] = 255
    picture[inside] = scene[inside][..., :1]
    source = cropped(tmp_path / name, picture, crop, degrees)

    def green(picture):
        """But for the corners, whose colour an odd crop shares with three pixels outside."""
        return (picture[2:-2, :, 1].astype(int) - picture[2:-2, :, 0] > 200).sum()

    assert green(clips.pictures(source)[0]) > 10_000
    out, upright = hide(source), np.rot90(ink[inside], degrees // 90)
    assert clips.decoded(out)[0].rotation == degrees
    after = clips.pictures(out)[0]
    assert (after.shape, green(after), decodes(after)) == (picture[inside].shape, 0, [])
    sent = live(source)[0]
    assert (sent.shape[:2], green(sent)) == (tuple(side // 2 * 2 for side in upright.shape), 0)
    assert decodes(sent) == [PAYLOAD]
    if degrees:
        entry = json.loads(run("scan", source, "--json").stdout)["pictures"][0]
        corners = np.array(entry["regions"][0]["polygon"])
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        assert np.abs(middle - np.argwhere(upright).mean(axis=0)[::-1]).max() < 6


def recorded(path, codec, is_secret, tracks=1, prepare=None, **options):
    """Two seconds. Where `is_secret` of the time, the tone is high and the picture white."""
    times = np.arange(2 * RATE) / RATE
    wave = np.sin(2 * np.pi * times * np.where(is_secret(times), SECRET, PLAIN)) / 2
    with av.open(path, "w", container_options={"fflags": "+bitexact"} | options) as file:
        video = file.add_stream("libx264", 25, {"bf": "0", "sc_threshold": "0"})
        video.codec_context.width = video.codec_context.height = 64
        sounds = [file.add_stream(codec, RATE, layout="mono") for _ in range(tracks)]
        for number in range(50):
            grey = np.full((64, 64), 255 * is_secret(times[1920 * number + 960]), np.uint8)
            file.mux(video.encode(av.VideoFrame.from_ndarray(grey, "gray")))
            for sound in sounds:
                part = wave[None, 1920 * number : 1920 * (number + 1)].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(part, "flt", "mono")
                frame.sample_rate, frame.pts = RATE, 1920 * number
                file.mux([prepare(one) if prepare else one for one in sound.encode(frame)])
        for track in (video, *sounds):
            file.mux(track.encode(None))
    return path


def heard(path, *, everything):
    """When the sound starts, and its samples: as it is played, or all that the file holds."""
    options = {"ignore_editlist": "1"} if everything and path.suffix in (".mp4", ".mov") else {}
    with av.open(path, container_options=options) as file:
        file.streams.audio[0].codec_context.options = (
            {"flags2": "+skip_manual"} if everything else {}
        )
        frames, plain = list(file.decode(audio=0)), av.AudioResampler("flt")
    samples = [own.to_ndarray()[0] for frame in frames for own in plain.resample(frame)]
    return frames[0].time, np.concatenate(samples)


def loudest(samples, pitch):
    """The tone's amplitude in the 10 ms where it is strongest."""
    tone = np.exp(2j * np.pi * pitch * np.arange(480) / RATE) * np.hanning(480) / 120
    return np.abs(np.convolve(samples, tone)).max()


@pytest.mark.parametrize(
    ("name", "codec", "priming", "edits", "out"),
    [
        ("in.mp4", "aac", 1024, [(1.2, 0.8)], "out.mkv"),
        ("in.mp4", "aac", 1024, [(0, 1)], "out.mp4"),
        ("in.mp4", "aac", 1024, [(0.04, 1.96)], "out.mp4"),
        ("in.mp4", "libopus", 312, [(0.2, 0.4), (1.4, 0.4)], "out.webm"),
        ("in.mp4", "libmp3lame", 1105, [(None, 0.2), (1.2, 0.6), (0.2, 0.4)], "out.mp4"),
        ("in.mov", "pcm_s24le", 0, [(None, 0.4), (0.4, 0.4)], "out.mov"),
        ("in.mov", "pcm_s16be", 0, [(0.4, 0.4), (1.2, 0.4)], "out.mov"),
        ("in.mov", "alac", 0, [(0.4, 1)], "out.mkv"),
        ("fragments.mp4", "aac", 1024, [(0.8, 0.8)], "out.mp4"),
    ],
)
def test_what_an_edit_list_trims_away_is_gone(tmp_path, name, codec, priming, edits, out):
    played = [(start, length) for start, length in edits if start is not None]

    def is_secret(times):
        """From 19 ms beyond an edit, since a lossy codec smears a sound into what is played."""
        return ~np.any([abs(times - a - n / 2) < n / 2 + 0.019 for a, n in played], axis=0)

    options = {"movflags": "frag_keyframe+delay_moov+default_base_moof"} if "frag" in name else {}
    source = recorded(tmp_path / name, codec, is_secret, **options)
    edit(source, 0, edits)
    edit(source, 1, [(start if start is None else start + priming / RATE, n) for start, n in edits])
    assert loudest(heard(source, everything=True)[1], SECRET) > 0.4
    out = hide(source, out)
    assert loudest(heard(out, everything=True)[1], SECRET) < 0.04
    start, samples = heard(out, everything=False)
    sounding = start + np.flatnonzero(np.abs(samples) > 0.2)[[0, -1]] / RATE
    pause, end = edits[0][1] * (edits[0][0] is None), sum(length for _, length in edits)
    assert sounding == pytest.approx([pause, end], abs=0.004)
    frames = clips.decoded(out)
    assert len(frames) == round(25 * sum(length for _, length in played))
    assert (frames[0].time, frames[-1].time) == pytest.approx((pause, end - 0.04))
    assert max(picture.max() for picture in clips.pictures(out)) < 30


@pytest.mark.parametrize("codec", ["libopus", "aac", "flac"])
def test_what_matroska_discards_is_gone(tmp_path, codec):
    def discard(packet):
        if 0.8 < packet.pts * packet.time_base < 1.4:
            side = av.packet.PacketSideData(
                av.packet.packet_sidedata_type_from_literal("skip_samples"), 10
            )
            side.update(struct.pack("<2I2x", 0, packet.duration))
            packet.set_sidedata(side)
        return packet

    source = recorded(tmp_path / "in.mkv", codec, lambda t: abs(t - 1.15) < 0.15, prepare=discard)
    assert loudest(heard(source, everything=True)[1], SECRET) > 0.4
    out = hide(source)
    assert loudest(heard(out, everything=True)[1], SECRET) < 0.04
    assert len(heard(out, everything=False)[1]) / RATE == pytest.approx(2, abs=0.03)


@pytest.mark.parametrize("codec", ["libopus", "aac"])
def test_a_long_codec_delay_is_a_trim(tmp_path, run, codec):
    source = recorded(tmp_path / "in.mkv", codec, lambda times: times < 0.5, write_crc32="0")
    data = source.read_bytes()
    at = data.index(b"\x56\xaa")  # its value may be short, so the track's UID gives up its room
    uid = data.rindex(b"\x73\xc5\x88", 0, at)
    end, delay = at + 3 + data[at + 2] - 0x80, b"\x56\xaa\x88" + (600_000_000).to_bytes(8)
    void = b"\xec" + bytes([0x80 + end - at - 2]) + bytes(end - at - 2)
    source.write_bytes(data[:uid] + delay + data[uid + 11 : at] + void + data[end:])
    assert loudest(heard(source, everything=True)[1], SECRET) > 0.4
    assert "dropped 1 trimmed sound passage" in run("hide", source, "-o", "out.mp4").stderr
    assert loudest(heard(tmp_path / "out.mp4", everything=True)[1], SECRET) < 0.04


def test_a_pause_between_edits_of_the_sound_is_silent(tmp_path):
    source = recorded(tmp_path / "in.mov", "pcm_s16le", lambda times: times < 0.5)
    edit(source, 1, [(1, 0.5), (None, 0.25), (1.5, 0.5)])
    stored, kept = (heard(path, everything=True)[1] for path in (source, hide(source)))
    assert np.array_equal(kept, np.insert(stored[RATE:], RATE // 2, np.zeros(RATE // 4)))


def test_a_disabled_track_is_dropped_and_an_alternative_is_kept(tmp_path):
    source = recorded(tmp_path / "in.mp4", "aac", lambda times: times < 0, tracks=2)
    assert len(clips.sound(hide(source, "both.mp4"))) == 2
    splice(source, (), source.read_bytes().rindex(b"tkhd") + 38, 2, bytes(2))  # out of its group
    assert len(clips.sound(hide(source))) == 1
    source = recorded(tmp_path / "in.mkv", "aac", lambda times: times < 0, 2, write_crc32="0")
    assert len(clips.sound(hide(source, "both.mkv"))) == 2
    data = source.read_bytes()
    uid = data.rindex(b"\x73\xc5\x88", 0, data.rindex(b"A_AAC"))
    splice(source, (), uid, 11, b"\xb9\x81\0\xec\x86" + bytes(6))
    assert len(clips.sound(hide(source))) == 1


def test_what_cannot_be_followed_is_refused(tmp_path):
    source = recorded(tmp_path / "in.mp4", "aac", lambda times: times > 1)
    for edits, rate in (([(0, 2)], 0.5), ([(0.4, 0.2), (None, 0.2), (0.8, 0.2)], 1)):
        edit(source, 0, edits, rate)
        assert "its edit list cannot be followed" in hide(source)
    source = cropped(tmp_path / "in.mkv", clips.scene(None)[0], (0, 0, 0, 0))
    data, chapters = (
        source.read_bytes(),
        element("1043a770", element("45b9", element("45dd", b"\1"))),
    )
    at = data.index(bytes.fromhex("18538067"))
    source.write_bytes(data[:at] + element("18538067", data[at + 12 :] + chapters))
    assert "ordered chapters" in hide(source)


def test_an_alpha_layer_that_is_announced_but_not_decoded_is_refused(tmp_path):
    source = clips.write(tmp_path / "in.mp4", clips.sliding(4), "libx265")
    data = source.read_bytes()
    splice(source, (), data.index(b"\x4e\x01\x05", data.rindex(b"hvcC")) + 2, 1, b"\xa5")
    assert "cannot decode its HEVC with transparency" in hide(source)


def test_a_crop_at_the_left_inside_the_stream_is_exact(tmp_path):
    picture = np.full((64, 128, 3), 90, np.uint8)
    picture[:, :20] = 255
    source = tmp_path / "in.mp4"
    with av.open(source, "w") as file:
        track = file.add_stream("libx264", 25, {"x264-params": "crop-rect=24,0,0,0"})
        track.height, track.width = picture.shape[:2]
        file.mux(track.encode(av.VideoFrame.from_ndarray(picture, "rgb24")) + track.encode(None))
    assert clips.pictures(source)[0].max() > 250  # a decoder that rounds the crop shows the strip
    [shown] = clips.pictures(hide(source))
    assert shown.shape == (64, 104, 3)
    assert shown.max() < 100
