"""Draw a boarding pass, a street and a menu, hide their secrets, and save before and after."""

from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from PIL import Image

from unsee import api
from unsee.cli import options, report
from unsee.core import extras, files
from unsee.core.errors import UnseeError
from unsee.io.pictures import pillow

_GAP = 16


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("unsee-demo"),
        metavar="DIR",
        help="where to save the pictures (default: unsee-demo)",
    )
    options.add_overwrite(parser)


def _paths(output: Path, prefix: str) -> list[Path]:
    return [output / f"{prefix}{name}.png" for name in ("before", "after", "side-by-side")]


def _shown(before: Image.Image, kind: str, paths: list[Path], overwrite: bool) -> list[str]:
    hider = api.load(kinds=kind)
    result = hider.apply(before)
    both = Image.new("RGB", (2 * before.width + _GAP, before.height), "white")
    both.paste(before)
    both.paste(result.picture, (before.width + _GAP, 0))
    for path, image in zip(paths, (before, result.picture, both), strict=True):
        files.write(path, pillow.saved([image], "PNG"), overwrite=overwrite)
    found = Counter(region.kind for region in result.regions)
    return [
        *report.looked_for(hider._redactor),
        f"Hid: {report.tally(found, hider._redactor) or 'nothing'}, in a made-up picture.",
    ]


def run(*, output: Path, overwrite: bool) -> int:
    from unsee.demo import boarding_pass, menu, street  # only this command needs fonts

    codes, plates, card = (_paths(output, prefix) for prefix in ("", "street-", "menu-"))
    for path in (*codes, *plates, *card):
        files.check_free(path, overwrite=overwrite)
    report.close(
        *_shown(boarding_pass.draw(), "codes", codes, overwrite),
        "The name and the booking reference are text, and are still there: they need pii.",
        f"Open {codes[-1]}, then try your own: unsee hide photo.jpg",
    )
    report.close(
        *_shown(street.draw(), "plates", plates, overwrite),
        f"Open {plates[-1]}, then try your own: unsee hide drive.mp4 --kinds plates,faces",
    )
    try:
        extras.check("text", "The third picture, a menu with a credit card,")
    except UnseeError as error:
        report.close(str(error))
    else:
        report.close(
            *_shown(menu.draw(), "pii", card, overwrite),
            f"Open {card[-1]}, then try your own: unsee hide photo.jpg --kinds pii",
        )
    return 0
