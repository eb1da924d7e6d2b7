"""Draw a desk with a boarding pass on it, hide its codes, and save before and after."""

from argparse import ArgumentParser
from pathlib import Path

from PIL import Image

from unsee import api
from unsee.cli import options, report
from unsee.media import files, pillow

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


def run(*, output: Path, overwrite: bool) -> int:
    from unsee.cli import desk  # only this command needs fonts and drawing

    paths = [output / f"{name}.png" for name in ("before", "after", "side-by-side")]
    for path in paths:
        files.check_free(path, overwrite=overwrite)
    before = desk.draw()
    hider = api.load()
    result = hider.apply(before)
    both = Image.new("RGB", (2 * before.width + _GAP, before.height), "white")
    both.paste(before)
    both.paste(result.picture, (before.width + _GAP, 0))
    for path, image in zip(paths, (before, result.picture, both), strict=True):
        files.write(path, pillow.saved([image], "PNG"), overwrite=overwrite)
    report.close(
        report.looked_for(hider._redactor),
        f"Hid: {report.tally(result.regions, hider._redactor) or 'nothing'}, in a made-up picture.",
        "The name and the booking reference are text, and are still there.",
        f"Open {paths[-1]}, then try your own: unsee hide photo.jpg",
    )
    return 0
