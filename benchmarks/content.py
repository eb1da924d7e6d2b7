"""What the audit finds of words, faces and metadata after blur, pixelation, deface and unsee."""

import argparse
import math
import shlex
import sys
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import ExifTags, Image

import unsee
from benchmarks import commands, labelled, sets
from unsee import audit
from unsee.audit.attacks import content, faces
from unsee.audit.evidence import Evidence
from unsee.audit.reporting.findings import Rate
from unsee.audit.sample import Sample, drawn
from unsee.audit.subjects import subjects
from unsee.audit.subjects.subjects import Subject
from unsee.core.progress import silent
from unsee.nn import devices
from unsee.nn.budget import Budget

_SETS, _LONGEST = ("faces-dev", "names-dev/web"), 1024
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


def built(folder: Path) -> Sample:
    """Only the private pictures are attacked, so a few public ones will do."""
    private = [path for name in _SETS for path in sets.pictures(sets.unpacked(name))]
    public = sets.pictures(sets.unpacked("scenes/dev"))[:16]
    for part, paths in (("private", private), ("public", public)):
        (folder / part).mkdir()
        for number, path in enumerate(paths):
            _as_from_a_phone(path, folder / part / f"{part}-{number}.jpg")
    pictures = audit.PictureSet.from_folders(private=folder / "private", public=folder / "public")
    return drawn(pictures._contents, {})


def _deface() -> Subject:
    words = shlex.join([sys.executable, "-c", _DEFACE, str(commands.peer("deface"))])
    return audit.command(words + " {in} {out}")


SUBJECTS = {
    "blur": partial(audit.baseline, "blur", sigma=2.5),
    "pixelation": partial(audit.baseline, "pixelation", block=4),
    "deface": _deface,
    "unsee": partial(unsee.load, kinds="faces,text"),
    "copy": partial(audit.command, "cp -r {in}/. {out}"),
}


def row(sample: Sample, subject: Subject) -> str:
    """The audit's own attacks on content, without those on presence, which take far longer."""
    with ExitStack() as stack:
        evidence = Evidence(sample, _LONGEST, stack, is_thorough=True)
        evidence.gather(subject, silent)
        budget, kinds = Budget(math.inf, 0, devices.chosen(None), silent), evidence.kinds
        words = content.attacked(kinds.words, budget).content
    rates = vars(words) | vars(faces.attacked(*kinds.faces, is_secret=True)[0])
    cells = (f"{name} {r.hits} of {r.count}" for name, r in rates.items() if isinstance(r, Rate))
    return f"{', '.join(cells)}; {kinds.riders}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--subjects", nargs="+", choices=SUBJECTS, default=list(SUBJECTS))
    names = parser.parse_args().subjects
    with TemporaryDirectory() as folder:
        sample = built(Path(folder))
        for name in names:
            print(f"{name}: {row(sample, subjects.of(SUBJECTS[name]()))}", flush=True)


if __name__ == "__main__":
    main()
