"""Nothing rides along. Each case first shows that the original did carry the secret."""

import struct
from io import BytesIO

import numpy as np
import pytest
from pictures import background, decodes, encoded, opened, photo
from PIL import Image, ImageCms, PngImagePlugin

import unsee

SECRET = b"meet-at-pier-nine"
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
NAME = "sRGB built-in"


def shown_with(profile):
    lab = ImageCms.createProfile("LAB")
    return np.asarray(
        ImageCms.profileToProfile(Image.fromarray(photo()), BytesIO(profile), lab, outputMode="LAB")
    )


def with_metadata(format):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x010E], exif[0x0112] = SECRET.decode(), 3
    if format != "TIFF":
        exif.get_ifd(0x8825)[0x001B] = SECRET
    text.add_text("Comment", SECRET.decode())
    text.add(b"prVt", SECRET)
    xmp = b"<x:xmpmeta>" + SECRET + b"</x:xmpmeta>"
    return encoded(background(), format, exif=exif, xmp=xmp, comment=SECRET, pnginfo=text)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP"])
def test_metadata_and_trailing_bytes_are_dropped_even_when_nothing_is_found(format):
    data = with_metadata(format) + b"\0\0\0\x19free" + SECRET
    assert data.count(SECRET) >= 1 + (format != "BMP")
    assert SECRET not in unsee.hide(data)


def test_an_exif_thumbnail_is_dropped():
    thumbnail = encoded(photo(), "JPEG")
    entries = struct.pack("<HHII", 0x0201, 4, 1, 44) + struct.pack(
        "<HHII", 0x0202, 4, 1, len(thumbnail)
    )
    exif = b"Exif\0\0II*\0" + struct.pack("<IHIH", 8, 0, 14, 2) + entries + bytes(4) + thumbnail
    data = encoded(photo(), "JPEG", exif=exif)
    assert decodes(data[data.index(b"\xff\xd8\xff", 2) :])
    assert unsee.hide(data).count(b"\xff\xd8\xff") == 1


def test_a_second_picture_is_dropped():
    second = [Image.fromarray(photo())]
    data = encoded(background(), "MPO", save_all=True, append_images=second)
    assert decodes(data[data.rindex(b"\xff\xd8\xff") :])
    hidden = unsee.hide(data)
    assert (opened(hidden).format, hidden.count(b"\xff\xd8\xff")) == ("JPEG", 1)


def test_a_tiff_preview_page_is_dropped():
    preview = Image.fromarray(photo())
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    data = encoded(background(), "TIFF", save_all=True, append_images=[preview])
    assert opened(data).n_frames == 2
    assert opened(unsee.hide(data)).n_frames == 1


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_colour_under_transparent_pixels_is_cleared(format):
    picture = np.dstack([background(), np.zeros((300, 400), np.uint8)])
    picture[:40, :, 3] = 255
    data = encoded(picture, format, lossless=True, exact=True)
    assert np.asarray(opened(data))[40:].any()
    after = np.asarray(opened(unsee.hide(data)))
    assert not after[40:].any()
    assert np.array_equal(after[:40], picture[:40])


def test_twin_colours_in_a_palette_cannot_carry_a_code():
    image = Image.fromarray((photo()[..., 0] < 20).astype(np.uint8))
    image.putpalette([200] * 6)
    data = encoded(image)
    assert decodes(255 - 255 * np.asarray(opened(data)))
    assert np.ptp(np.asarray(opened(unsee.hide(data)))) == 0


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_the_colour_profile_and_resolution_are_kept(format):
    data = encoded(photo(), format, icc_profile=PROFILE, dpi=(300, 300))
    after = opened(unsee.hide(data))
    assert (shown_with(after.info["icc_profile"]) == shown_with(PROFILE)).all()
    assert ImageCms.core.profile_frombytes(after.info["icc_profile"]).profile_description == NAME
    assert after.info.get("dpi") == opened(data).info.get("dpi")


def test_private_data_in_a_colour_profile_is_dropped():
    count = int.from_bytes(PROFILE[128:132])
    last = 132 + 12 * (count - 1)
    profile = PROFILE[:last] + struct.pack(">4sII", b"mmod", len(PROFILE), len(SECRET))
    profile += PROFILE[last + 12 :] + SECRET
    data = encoded(photo(), "JPEG", icc_profile=profile)
    assert SECRET in data
    hidden = unsee.hide(data)
    assert SECRET not in hidden
    kept = ImageCms.core.profile_frombytes(opened(hidden).info["icc_profile"])
    assert kept.red_colorant == ImageCms.core.profile_frombytes(PROFILE).red_colorant


@pytest.mark.parametrize("version", [2, 4])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF"])
@pytest.mark.slow
def test_a_colour_profile_tells_neither_its_date_nor_its_device(format, version):
    pytest.importorskip("pillow_heif").register_heif_opener()
    date, name = struct.pack(">6H", 2024, 3, 17, 9, 41, 5), "Roe's U2720Q!".encode("utf-16-be")
    profile = bytearray(PROFILE.replace(NAME.encode("utf-16-be"), name))
    profile[8], profile[24:36], profile[48:56], profile[80:84] = version, date, b"DELLU27Q", b"XRIT"
    data = encoded(photo(), format, icc_profile=bytes(profile))
    before, after = (opened(one).info["icc_profile"] for one in (data, unsee.hide(data)))
    for mark in (date, name, b"DELL", b"U27Q", b"XRIT", "No copyright".encode("utf-16-be")):
        assert mark in before
        assert mark not in after
    assert (shown_with(after) == shown_with(before)).all()
    assert ImageCms.core.profile_frombytes(after).profile_description == "Colour profile"


def test_a_cameras_adobe_rgb_mark_is_kept():
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA431: SECRET.decode(), 0xA005: {1: "R03"}}
    data = encoded(background(), "JPEG", exif=exif)
    hidden = unsee.hide(data)
    assert opened(hidden).getexif().get_ifd(0xA005) == {1: "R03"}
    assert SECRET in data
    assert SECRET not in hidden


def test_png_gamma_is_kept():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    assert opened(unsee.hide(encoded(photo(), pnginfo=chunks))).info["gamma"] == 1


def test_broken_exif_does_not_stop_a_photo():
    data = encoded(photo(), "JPEG", exif=b"Exif\0\0not a TIFF header")
    assert decodes(data)
    assert not decodes(unsee.hide(data))
