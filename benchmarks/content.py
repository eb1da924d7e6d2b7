"""What the audit finds of words, faces and metadata after blur, pixelation, deface and unsee.

Run it again to resume. Delete the output folder to start afresh.
"""

import argparse
import shlex
import sys
from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image

from benchmarks import commands, labelled, sets

_LONGEST = 800
# deface takes files, and writes each output beside its input.
_DEFACE = """
import pathlib, subprocess, sys
tool, source, target = map(pathlib.Path, sys.argv[1:])
subprocess.run([tool, *source.iterdir()], check=True)
for path in source.glob("*_anonymized.*"):
    path.rename(target / path.name.replace("_anonymized", ""))
"""


def _as_from_a_phone(source: Path, target: Path) -> None:
    """With a place and a date in its EXIF, and a second, smaller copy of the picture."""
    photo, exif = labelled.upright(source).convert("RGB"), Image.Exif()
    photo.thumbnail((_LONGEST, _LONGEST))
    exif[ExifTags.Base.DateTime] = "2020:01:02 03:04:05"
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (48.0, 51.0, 30.0), 3: "E", 4: (2.0, 17.0, 40.0)}
    photo.save(whole := BytesIO(), "JPEG", quality=92, exif=exif)
    photo.reduce(4).save(whole, "JPEG")
    target.write_bytes(whole.getvalue())


def built(folder: Path) -> list[object]:
    names = {
        "private": ("faces-dev", "names-dev/receipts", "names-dev/web"),
        "public": ("scenes/dev",),
    }
    for part, some in names.items():
        if not (folder / part).exists():
            (folder / part).mkdir(parents=True)
            paths = (path for name in some for path in sets.pictures(sets.unpacked(name)))
            for number, path in enumerate(paths):
                _as_from_a_phone(path, folder / part / f"{part}-{number}.jpg")
    return ["--private", folder / "private", "--public", folder / "public"]


def subjects() -> dict[str, list[object]]:
    deface = shlex.join([sys.executable, "-c", _DEFACE, str(commands.peer("deface"))])
    return {
        "copy": ["--command", "cp -r {in}/. {out}"],
        "blur-2": ["--baseline", "blur", "--sigma", 2],
        "blur-8": ["--baseline", "blur", "--sigma", 8],
        "pixelation-4": ["--baseline", "pixelation", "--block", 4],
        "pixelation-16": ["--baseline", "pixelation", "--block", 16],
        "deface": ["--command", deface + " {in} {out}"],
        "unsee": ["--kinds", "faces,text"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=sets.CACHE / "content")
    parser.add_argument("--subjects", nargs="+", help="default: all")
    given = parser.parse_args()
    data, every = built(given.out), subjects()
    for name in given.subjects or every:
        found = commands.audited(
            given.out / f"{name}.json", *data, *every[name], "--size", 800 // 25
        )
        rates = found["text"] | found["faces"]
        cells = (f"{k} {v['hits']}/{v['count']}" for k, v in rates.items() if isinstance(v, dict))
        print(f"{name}: {', '.join(cells)}; {found['riders']}", flush=True)


if __name__ == "__main__":
    main()
