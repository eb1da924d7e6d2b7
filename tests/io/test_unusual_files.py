"""Layouts that Pillow alone would change without a word."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
import tifffile
from pictures import background, encoded, opened
from PIL import GifImagePlugin, Image, ImageSequence

import unsee
from unsee.io.pictures import conversion, formats
from unsee.io.pictures.formats.png import chunks

OVER, CLEAR = (0, 1), (1, 0)  # disposal and blend
RED, BLUE, NOTHING = [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
PALETTE = [
    (b"PLTE", bytes([255, 0, 0, 0, 255, 0, 0, 0, 255, 9, 9, 9])),
    (b"tRNS", b"\xff\xff\x80\0"),
]


def rewritten(data):
    return unsee.hide(data, regions=[])


def shown(data):
    return [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(opened(data))]


def apng(colour_type, extra, frames, depth=8):
    made = [(b"IHDR", struct.pack(">IIBB3x", 1, 1, depth, colour_type)), *extra]
    made.append((b"acTL", struct.pack(">II", len(frames), 0)))
    for index, (samples, how) in enumerate(frames):
        made.append(
            (b"fcTL", struct.pack(">5I2H2B", max(2 * index - 1, 0), 1, 1, 0, 0, 1, 30, *how))
        )
        pixels = zlib.compress(bytes([0, *samples]))
        made.append((b"fdAT", (2 * index).to_bytes(4) + pixels) if index else (b"IDAT", pixels))
    return chunks.joined(made)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (apng(6, [], [(RED, OVER), ([0, 0, 255, 128], OVER)]), [RED, [127, 0, 128, 255]]),
        (apng(3, PALETTE, [([0], OVER), ([2], OVER)]), [RED, [127, 0, 128, 255]]),
        (apng(3, PALETTE, [([0], CLEAR), ([3], OVER)]), [RED, NOTHING]),
        (apng(2, [(b"tRNS", bytes(6))], [(BLUE[:3], OVER), ([0, 0, 0], OVER)]), [BLUE, BLUE]),
        (apng(6, [], [(RED, OVER), (BLUE, (2, 0)), (NOTHING, OVER)]), [RED, BLUE, RED]),
    ],
    ids=["half transparent", "palette", "cleared", "colour key", "restored"],
)
def test_png_frames_are_composed_as_the_standard_says(data, expected):
    assert [frame[0, 0].tolist() for frame in shown(rewritten(data))] == expected


def test_an_animated_png_keeps_sixteen_bits():
    data = rewritten(apng(0, [], [([1, 2], OVER), ([1, 9], OVER), ([200, 9], OVER)], depth=16))
    assert [f.getpixel((0, 0)) for f in ImageSequence.Iterator(opened(data))] == [258, 265, 51209]


def test_a_pngs_picture_for_old_viewers_stays_out_of_the_animation():
    first, *rest = (Image.fromarray(background(20, 20, seed)) for seed in range(3))
    data = encoded(first, save_all=True, append_images=rest, default_image=True)
    assert opened(rewritten(data)).default_image
    assert np.array_equal(shown(rewritten(data)), shown(data))


def test_a_transparent_gif_keeps_more_colours_than_one_palette_holds():
    rng, parts = np.random.default_rng(0), []
    for index in range(3):
        indices = np.zeros((48, 48), np.uint8)
        indices[1 + 15 * index : 16 + 15 * index] = rng.integers(1, 200, (15, 48))
        frame = Image.fromarray(indices)
        frame.putpalette(rng.bytes(768))
        parts = parts or GifImagePlugin.getheader(frame, info={"transparency": 0})[0]
        parts += GifImagePlugin.getdata(frame, include_color_table=True, transparency=0, disposal=1)
    data = b"".join([*parts, b";"])
    for before, after in zip(shown(data), shown(rewritten(data)), strict=True):
        assert np.array_equal(before * (before[..., 3:] > 0), after * (after[..., 3:] > 0))


def test_an_animated_avif_with_a_rotation_comes_out_upright():
    first, second = (Image.fromarray(background(64, 32, seed)) for seed in range(2))
    data = encoded(first, "AVIF", save_all=True, append_images=[second])
    start = data.rfind(b"\0\0\0\x13colrnclx", 0, data.find(b"mdat"))
    data = data[:start] + b"\0\0\0\x09irot\x03\0\0\0\x0afree\0\0" + data[start + 19 :]
    assert opened(data).getexif()[0x0112] == 6
    assert [frame.shape for frame in shown(rewritten(data))] == [(64, 32, 4)] * 2


@pytest.mark.parametrize(("alpha", "kept"), [(0, 255), (200, 200)])
def test_a_bmps_fourth_channel_is_alpha_unless_it_is_all_zero(alpha, kept):
    picture = formats.read(encoded(np.full((4, 4, 4), (10, 20, 30, alpha), np.uint8)))
    data = formats.write(conversion.converted(picture, "BMP"))
    assert shown(rewritten(data))[0][0, 0].tolist() == [10, 20, 30, kept]


def tiff(samples, **options):
    buffer = BytesIO()
    tifffile.imwrite(buffer, samples, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_tiff_keeps_its_values_or_is_refused(dtype, channels):
    samples = np.random.default_rng(0).bytes(16 * 16 * channels * 8)
    samples = np.frombuffer(samples, "u8").reshape(16, 16, channels) | 1
    samples = (samples / 2**64 if dtype[0] == "f" else samples).astype(dtype).squeeze()
    kind = {"photometric": "rgb" if channels > 2 else "minisblack"}
    kind |= {"extrasamples": ["unassalpha"]} if channels % 2 == 0 else {}
    kept = 0
    for order, compression, planes in np.ndindex(2, 2, 1 + (channels > 1)):
        layout = {"byteorder": "<>"[order], "compression": [None, "zlib"][compression]}
        layout |= {"planarconfig": "separate" if planes else "contig"} if channels > 1 else {}
        data = tiff(np.moveaxis(samples, 2, 0) if planes else samples, **kind, **layout)
        try:
            after = tifffile.imread(BytesIO(rewritten(data)))
        except unsee.UnseeError:
            continue
        assert np.array_equal(after, samples), layout
        kept += 1
    assert kept or not (dtype == "u1" or (dtype == "u2" and channels != 2))


def test_a_deep_tiff_in_which_white_is_zero_does_not_become_a_negative():
    data = tiff(np.full((8, 8), 1000, np.uint16), photometric="miniswhite")
    assert opened(rewritten(data)).getpixel((0, 0)) == 65535 - 1000


def test_an_imagej_stack_in_one_page_is_refused():
    with pytest.raises(unsee.UnseeError, match="ImageJ stack"):
        unsee.scan(tiff(np.zeros((5, 8, 8), np.uint8), imagej=True, truncate=True))


def test_floats_are_not_converted_to_black():
    with pytest.raises(unsee.UnseeError, match="floating-point"):
        conversion.converted(formats.read(tiff(np.ones((8, 8), np.float32))), "PNG")
