"""A sheet with a thumbnail of each track, from which a person picks those to leave visible."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from unsee.batch.jobs import Job
from unsee.cli import report
from unsee.core import files
from unsee.core.errors import UnseeError
from unsee.io.locations import File
from unsee.io.video.containers import clock
from unsee.io.video.tracks import MOST_THUMBNAILS, THUMBNAIL, Track

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_COLUMNS, _GAP, _CAPTION = 8, 12, 48


def check(path: Path, jobs: list[Job], *, overwrite: bool) -> None:
    if len(jobs) != 1:
        raise UnseeError("each clip has its own numbers, so --sheet takes one clip")
    if (identity := File(path).identity()) and identity == jobs[0].source.identity():
        raise UnseeError(f"the sheet {path} is the input, which is never overwritten")
    if path.suffix.lower() not in _FORMATS:
        raise UnseeError(f"the sheet's name must end in .png or .jpg, not {path.name!r}")
    files.check_free(path, overwrite=overwrite)


def _drawn(tracks: list[Track]) -> Image.Image:
    across, down = THUMBNAIL + _GAP, THUMBNAIL + _CAPTION + _GAP
    columns, rows = min(len(tracks), _COLUMNS), -(-len(tracks) // _COLUMNS)
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), "white")
    draw, fonts = ImageDraw.Draw(sheet), [ImageFont.load_default(size) for size in (20, 14)]
    for index, track in enumerate(tracks):
        x, y = _GAP + index % _COLUMNS * across, _GAP + index // _COLUMNS * down
        assert track.thumbnail is not None
        sheet.paste(small := Image.fromarray(track.thumbnail), (x, y + THUMBNAIL - small.height))
        lines = f"{track.number}  {track.label}", f"{clock(track.start)}-{clock(track.end)}"
        for row, (line, font) in enumerate(zip(lines, fonts, strict=True)):
            draw.text((x, y + THUMBNAIL + 2 + 24 * row), line, "black", font)
    return sheet


def write(path: Path, tracks: list[Track], *, overwrite: bool) -> str:
    """Give the summary's line about it."""
    if not (shown := [track for track in tracks if track.thumbnail is not None]):
        return "No sheet was written, since there is no track. Only a clip has tracks."
    _drawn(shown).save(data := BytesIO(), _FORMATS[path.suffix.lower()])
    files.write(path, data.getvalue(), overwrite=overwrite, mode=files.PRIVATE)
    count = f"the first {MOST_THUMBNAILS} tracks"
    count = count if len(shown) < len(tracks) else report.counted(len(shown), "track")
    return f"Wrote {path}, which shows {count} UNCOVERED. Do not share it."
