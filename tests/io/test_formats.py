import struct
import zlib
from io import BytesIO

import cv2
import numpy as np
import pytest
from pictures import (
    BOX,
    MAGENTA,
    background,
    code,
    covered,
    decodes,
    encoded,
    opened,
    photo,
    roughness,
    stick,
)
from PIL import Image, ImageOps, ImageSequence, JpegImagePlugin

import unsee

SQUARE = [(2, 2), (9, 2), (9, 9), (2, 9)]


def rgba(image):
    samples = np.array(ImageOps.exif_transpose(image).convert("RGBA"))
    samples[samples[..., 3] == 0] = 0
    return samples


def frames_of(data):
    return [rgba(frame) for frame in ImageSequence.Iterator(opened(data))]


def in_mode(mode):
    image = Image.fromarray(photo())
    if mode == "P":
        return image.quantize(200)
    image = image.convert(mode, dither=Image.Dither.NONE)
    if mode.endswith("A"):
        image.putalpha(Image.linear_gradient("L").resize(image.size).point(lambda v: 255 - v // 4))
    return image


LOSSLESS = {
    "PNG": ["1", "L", "LA", "P", "RGB", "RGBA"],
    "TIFF": ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"],
    "BMP": ["1", "L", "P", "RGB"],
    "GIF": ["P"],
    "WEBP": ["RGB", "RGBA"],
}


@pytest.mark.parametrize(("format", "mode"), [(f, m) for f in LOSSLESS for m in LOSSLESS[f]])
@pytest.mark.slow
def test_a_lossless_file_changes_only_in_its_regions(format, mode):
    data = encoded(in_mode(mode), format, lossless=True)
    result = unsee.load().apply(data)
    before, after = opened(data), opened(result.picture)
    assert (after.format, after.mode, after.size) == (format, mode, before.size)
    assert decodes(before)
    assert not decodes(after)
    under = covered(result.regions, (300, 400))
    assert under[BOX].all()
    assert np.array_equal(rgba(before)[~under], rgba(after)[~under])


@pytest.mark.parametrize(
    ("format", "mode"),
    [("JPEG", "L"), ("JPEG", "RGB"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("AVIF", "RGBA")],
)
def test_a_lossy_file_keeps_its_look(format, mode):
    data = encoded(in_mode(mode), format)
    result = unsee.load().apply(data)
    before, after = opened(data), opened(result.picture)
    assert (after.format, after.mode, after.size) == (format, mode, before.size)
    assert decodes(before)
    assert not decodes(after)
    outside = ~covered(result.regions, (300, 400))
    assert np.abs(rgba(before).astype(int) - rgba(after))[outside].mean() < 1.5


@pytest.mark.parametrize(
    ("quality", "subsampling", "progressive"), [(35, 2, 0), (97, 0, 1), (80, 1, 0)]
)
def test_a_jpeg_keeps_its_quality(quality, subsampling, progressive):
    data = encoded(
        photo(), "JPEG", quality=quality, subsampling=subsampling, progressive=progressive
    )
    after = opened(unsee.hide(data))
    assert after.quantization == opened(data).quantization
    assert JpegImagePlugin.get_sampling(after) == subsampling
    assert after.info.get("progressive", 0) == progressive


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.slow
def test_regions_are_upright_in_every_orientation(format, orientation):
    turn = Image.Transpose
    undo = [None, turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE]
    undo = [*undo, turn.ROTATE_90, turn.TRANSVERSE, turn.ROTATE_270][orientation - 1]
    image, exif = Image.fromarray(photo()), Image.Exif()
    exif[0x0112] = orientation
    data = encoded(image if undo is None else image.transpose(undo), format, exif=exif)
    assert np.abs(rgba(opened(data))[..., :3].astype(int) - photo()).mean() < 4

    result = unsee.load(fill="#ff00ff").apply(data)
    under, after = (
        covered(result.regions, (300, 400)),
        rgba(opened(result.picture))[..., :3].astype(int),
    )
    assert under[BOX].all()
    assert np.abs(after[BOX] - MAGENTA).mean() < 6
    assert np.abs(after - photo())[~under].mean() < 4


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bits_survive(suffix, channels):
    eight = np.dstack([photo(), np.full((300, 400), 255, np.uint8)])[..., :channels]
    deep = eight.astype(np.uint16) * 256 + np.random.default_rng(0).integers(
        0, 256, eight.shape, np.uint16
    )
    result = unsee.load().apply(cv2.imencode(suffix, deep)[1].tobytes())
    after = np.atleast_3d(
        cv2.imdecode(np.frombuffer(result.picture, np.uint8), cv2.IMREAD_UNCHANGED)
    )
    outside = ~covered(result.regions, deep.shape)
    assert np.array_equal(after[outside], deep[outside])
    assert decodes(eight[..., 0])
    assert roughness(after[BOX]) < roughness(deep[BOX]) / 5


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.slow
def test_every_frame_is_examined_and_kept(format):
    frames = [Image.fromarray(p) for p in (background(), photo(1), background(seed=2), photo(3))]
    options = {"duration": [50, 100, 150, 200], "loop": 3, "lossless": True}
    data = encoded(frames[0], format, save_all=True, append_images=frames[1:], **options)
    result = unsee.load().apply(data)
    before, after = frames_of(data), frames_of(result.picture)
    assert [region.frame for region in result.regions] == [1, 3]
    assert [len(decodes(frame[..., :3])) for frame in before] == [0, 1, 0, 1]
    assert [len(decodes(frame[..., :3])) for frame in after] == [0, 0, 0, 0]
    for index in range(4 * (format != "AVIF")):
        outside = ~covered(result.regions, (300, 400), index)
        assert np.array_equal(before[index][outside], after[index][outside])
    if format != "TIFF":
        played = ImageSequence.Iterator(opened(result.picture))
        assert [frame.load() and frame.info["duration"] for frame in played] == options["duration"]
        assert opened(result.picture).info.get("loop", 3) == 3


def test_pages_keep_their_own_size_and_mode():
    pages = [in_mode("1").crop((100, 0, 400, 250)), in_mode("CMYK"), in_mode("P")]
    data = encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    after = [page.copy() for page in ImageSequence.Iterator(opened(unsee.hide(data)))]
    assert [(page.mode, page.size) for page in after] == [(page.mode, page.size) for page in pages]
    assert all(map(decodes, pages))
    assert not any(map(decodes, after))


@pytest.mark.parametrize(("shade", "faintest"), [(0, 0), (255, 0), (128, 250)])
@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_a_code_drawn_only_in_alpha_is_hidden(format, shade, faintest):
    picture = np.full((300, 400, 4), shade, np.uint8)
    picture[..., 3] = faintest
    picture[BOX][..., 3] = np.where(photo()[BOX][..., 0] < 128, 255, faintest)

    def alpha(data):
        return np.where(np.asarray(opened(data).convert("RGBA"))[..., 3] == 255, 0, 255).astype(
            np.uint8
        )

    data = encoded(picture, format, lossless=True)
    assert decodes(alpha(data))
    assert np.ptp(alpha(unsee.hide(data))[BOX]) == 0


def test_a_code_drawn_with_a_transparent_colour_is_hidden():
    picture = np.where(photo()[..., 0] < 20, 100, 101).astype(np.uint8)
    data = encoded(picture, transparency=101)
    assert decodes(255 - rgba(opened(data))[..., 3])
    after = opened(unsee.hide(data))
    assert after.mode == "L"
    assert not rgba(after).any()


@pytest.mark.parametrize("format", ["PNG", "GIF", "TIFF", "BMP"])
@pytest.mark.parametrize("fill", ["inpaint", "#ff00ff"])
@pytest.mark.slow
def test_a_palette_tells_nothing_of_what_was_covered(format, fill):
    region, outputs = [unsee.Region("test", [(0, 0), (60, 0), (60, 60), (0, 60)])], set()
    for secret in (b"one", b"two"):
        image = Image.fromarray(background()).quantize(255)
        image.putpalette(bytes(image.getpalette()) + secret)
        image.paste(255, (10, 10, 50, 50))
        outputs.add(unsee.hide(encoded(image, format), fill=fill, regions=region))
    assert len(outputs) == 1


@pytest.mark.parametrize("format", ["PNG", "TIFF", "BMP"])
def test_a_full_palette_makes_way_for_a_solid_fill(format):
    data = encoded(Image.fromarray(background()).quantize(256), format)
    after = rgba(opened(unsee.hide(data, fill="#ff00ff", regions=[unsee.Region("test", SQUARE)])))
    assert (after[2:10, 2:10, :3] == MAGENTA).all()
    assert np.array_equal(after[10:], rgba(opened(data))[10:])


def test_heic_keeps_ten_bits():
    pillow_heif = pytest.importorskip("pillow_heif", reason="needs the heic extra")
    buffer = BytesIO()
    pillow_heif.encode(
        "RGB;16", (400, 300), (photo().astype(np.uint16) * 257).tobytes(), buffer, quality=90
    )
    after = pillow_heif.open_heif(BytesIO(unsee.hide(buffer.getvalue())))
    assert (after.size, after.info["bit_depth"]) == ((400, 300), 10)
    assert decodes(pillow_heif.open_heif(buffer).to_pillow())
    assert not decodes(after.to_pillow())


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP"])
@pytest.mark.parametrize("share", [0.001, 0.6])
def test_a_file_cut_short_is_refused(format, share):
    data = encoded(photo(), format)
    with pytest.raises(unsee.UnseeError, match="damaged"):
        unsee.hide(data[: 24 + int(len(data) * share)])


def png_claiming(width, height):
    data = encoded(np.zeros((4, 4), np.uint8))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [17_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    pillows_own = Image.MAX_IMAGE_PIXELS
    with pytest.raises(unsee.UnseeError, match="limit of 260 MP"):
        unsee.scan(png_claiming(side, side))
    assert pillows_own == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("format", ["GIF", "TIFF"])
@pytest.mark.slow
def test_too_many_frames_are_refused(format):
    frames = [Image.new("L", (2, 2), 255 * (n % 2)) for n in range(2001)]
    data = encoded(frames[0], format, save_all=True, append_images=frames[1:])
    with pytest.raises(unsee.UnseeError, match="limit of 2,000"):
        unsee.scan(data)


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_a_200_megapixel_photo_is_taken():
    picture = np.full((12_240, 16_384, 1), 180, np.uint8)
    stick(picture, code(scale=8), 16_000, 11_900)
    [region] = unsee.scan(cv2.imencode(".jpg", picture)[1].tobytes())
    assert cv2.pointPolygonTest(np.array(region.polygon, np.int32), (16_100, 12_000), False) > 0


@pytest.mark.slow
def test_every_file_of_the_formats_set(formats_set):
    pillow_heif = pytest.importorskip("pillow_heif", reason="needs the heic extra")
    pillow_heif.register_heif_opener()
    paths = [p for p in sorted(formats_set.rglob("*.*")) if p.suffix not in (".txt", ".README")]
    assert len(paths) > 200
    for path in paths:
        data = path.read_bytes()
        before = frames_of(data)[: 1 if path.suffix == ".mpo" else None]
        if path.suffix == ".apng":  # Pillow 13 composes this one wrongly
            played = cv2.imreadanimation(str(path))[1].frames
            before = [cv2.cvtColor(frame, cv2.COLOR_BGRA2RGBA) for frame in played]
        regions = [unsee.Region("test", SQUARE)] * (min(before[0].shape[:2]) > 20)
        hidden = unsee.hide(data, regions=regions)
        format = opened(data).format
        assert opened(hidden).format == ("JPEG" if format == "MPO" else format), path
        is_lossy = format in ("JPEG", "MPO", "AVIF", "HEIF") or "jpeg" in path.name
        is_lossy |= format == "WEBP" and b"VP8L" not in data
        for index, (old, new) in enumerate(zip(before, frames_of(hidden), strict=True)):
            errors = np.abs(old.astype(int) - new)[~covered(regions, old.shape, index)]
            assert errors.mean() <= (3 if is_lossy else 0), (path, index)
