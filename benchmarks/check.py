"""`unsee check` beside ExifTool, on unsee's own outputs, and on weak covers."""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks import commands, sets
from unsee.check import findings
from unsee.io.pictures import formats
from unsee.io.video import containers

# What each row asks for: ExifTool's tags, and the findings that answer to them
_LISTED = {
    "location": (
        r"GPS(Dest)?(Latitude|Longitude|Coordinates|Position)|Location(Information)?|City",
        {findings.LOCATION},
    ),
    "thumbnail": (
        r"Thumbnail(Image|TIFF)|PhotoshopThumbnail|Preview(Image|TIFF|PNG)|CoverArt",
        {findings.THUMBNAIL, findings.SECOND_PICTURE},
    ),
    "second picture": (
        r"MPImage\d+|(GainMap|DepthMap|Other|Original|RawThermal)Image|AuxiliaryImageType",
        {findings.SECOND_PICTURE},
    ),
    "video": (r"(MotionPhoto|Embedded)Video(File)?", {findings.VIDEO}),
    "owner": (r"Artist|Author|Creator|By-line|Copyright|OwnerName", {findings.OWNER}),
    "serial number": (r"\w*SerialNumber", {findings.SERIAL, findings.MAKER_NOTE}),
    "date": (r"(Create|Modify)Date|DateTimeOriginal|DateCreated", {findings.DATE}),
}
_EMPTY = re.compile(r"[\s0:.+-]*|undef|.*(auxid:1|auxiliary:alpha)|\(Binary data 0 bytes.*")
_WEAKNESSES = (findings.WEAK_COVER, findings.PIXELATED, findings.BLURRED)


def _checked(paths: list[Path], only: tuple[str, ...]) -> dict[str, dict]:
    command = commands.words("check", *paths, "--json", "--only", ",".join(only))
    done = subprocess.run(command, capture_output=True)
    return {entry["file"]: entry for entry in json.loads(done.stdout)["files"]}


def _kinds(entry: dict) -> set[str]:
    return {one["kind"] for one in entry["findings"] + entry["warnings"]}


def _files(folder: Path) -> list[Path]:
    paths = sorted(folder.rglob("*"))
    return [path for path in paths if formats.by_name(path) or containers.by_name(path)]


def beside_exiftool(folder: Path) -> None:
    entries = _checked(paths := _files(folder), findings.RIDERS)
    done = subprocess.run(["exiftool", "-json", "-a", "-G1", "-n", *paths], capture_output=True)
    listed, found, more = Counter(), Counter(), Counter()
    for tags in json.loads(done.stdout):
        kinds = _kinds(entries[name := tags["SourceFile"]])
        given = [
            t.partition(":")[2] for t, value in tags.items() if not _EMPTY.fullmatch(str(value))
        ]
        for row, (pattern, answers) in _LISTED.items():
            own = [tag for tag in given if re.fullmatch(pattern, tag)]
            listed[row] += bool(own)
            found[row] += bool(own and kinds & answers)
            more[row] += not own and row in kinds
            if own and not kinds & answers:
                print(f"  missed in {name}: {', '.join(own)}")
    print(f"{sets.title(folder)}, {len(paths)} files")
    for row in _LISTED:
        print(f"  {row}: {found[row]} of the {listed[row]} that ExifTool lists; {more[row]} more")


def own_outputs(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(commands.words("hide", folder, "-o", work), capture_output=True)
        before = _checked(_files(folder), findings.RIDERS).values()
        after = _checked(_files(Path(work)), findings.RIDERS).values()
    carrying = [entry for entry in after if entry["findings"] or "error" in entry]
    for entry in carrying:
        print(f"  {entry}")
    print(
        f"{sets.title(folder)}: something rides along in {sum(bool(e['findings']) for e in before)}"
        f" of {len(before)} inputs, and in {len(carrying)} of {len(after)} outputs"
    )


def false_alarms(folder: Path) -> None:
    entries = _checked(_files(folder), _WEAKNESSES)
    print(f"{sets.title(folder)}, {len(entries)} files")
    for kind in _WEAKNESSES:
        names = [Path(name).name for name, entry in entries.items() if kind in _kinds(entry)]
        print(f"  {kind}: {len(names)}", *names)


def _covered(image: Image.Image, way: str, amount: float) -> Image.Image:
    if way == "pixelation":
        return image.reduce(int(amount)).resize(image.size, Image.Resampling.NEAREST)
    if way == "blur":
        return image.filter(ImageFilter.GaussianBlur(amount))
    return Image.blend(image, Image.new("RGB", image.size, "black"), amount)


def _planted(way: str, amount: float) -> Iterator[Image.Image]:
    """Screenshots with a made-up line or a code, which is then covered."""
    rng = np.random.default_rng(0)
    for number, path in enumerate(sets.pictures(sets.unpacked("screens"))):
        screen = Image.open(path).convert("RGB").crop((0, 0, 640, 480))
        card = Image.new("RGB", (400, 200), "white")
        if way == "marker" and number % 4 == 0:
            code = zxingcpp.create_barcode(str(rng.random()), zxingcpp.BarcodeFormat.QRCode)
            card.paste(Image.fromarray(np.array(code.to_image(scale=4))), (40, 40))
            box = 32, 32, 192, 192
        else:
            font = ImageFont.load_default(int(rng.integers(16, 28)))
            ImageDraw.Draw(card).text((40, 80), f"Account {rng.integers(10**11)}", "black", font)
            box = 32, 72, 368, 120
        card.paste(_covered(card.crop(box), way, amount), box)
        screen.paste(card, tuple(rng.integers(20, 200, 2).tolist()))
        yield screen


def planted() -> None:
    ways = {
        ("marker", findings.WEAK_COVER): (0.7, 0.9, 0.97, 1),
        ("pixelation", findings.PIXELATED): (4, 8, 16),
        ("blur", findings.BLURRED): (3, 6),
    }
    for (way, kind), amounts in ways.items():
        for amount, format in product(amounts, ("png", "jpeg")):
            with tempfile.TemporaryDirectory() as work:
                for number, image in enumerate(_planted(way, amount)):
                    image.save(Path(work, f"{number}.{format}"), quality=85)
                entries = _checked([Path(work)], (kind,)).values()
            found = sum(kind in _kinds(entry) for entry in entries)
            print(f"{way} {amount}, {format}: {found} of {len(entries)}", flush=True)


def main() -> None:
    measures = {
        "exiftool": (beside_exiftool, ("formats", "video")),
        "outputs": (own_outputs, ("formats", "video")),
        "alarms": (false_alarms, ("screens", "scenes/dev")),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=[*measures, "covers"])
    parser.add_argument("folders", nargs="*", type=Path, help="in place of the published sets")
    given = parser.parse_args()
    if given.measure == "covers":
        return planted()
    measure, names = measures[given.measure]
    for folder in given.folders or map(sets.unpacked, names):
        measure(folder)


if __name__ == "__main__":
    main()
