"""On real pictures: how much writing `text` covers, and what `pii` covers that it should not."""

import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import commands, labelled, peers, score, sets
from benchmarks.paint import COLOUR, Paint
from benchmarks.pii import NEWER
from unsee.core.arrays import Array

# Apart from the detector's own rules: an address with "@", and numbers after a telephone's label.
_PERSONAL = re.compile(
    r"(?i)\S+@\S+\.\S+|\b(?:tel|fax|phone|h/?p|hotline|mobile|careline|whatsapp|call)\b[^\d(+]{0,14}"
    r"(?P<number>[\d(+][\d\s()/,+-]{6,})|\+\d[\d ()-]{8,}"
)


def _harmless_words(text: str, corners: Array) -> Iterator[tuple[str, Array]]:
    """Each word of a line that is not personal, with its middle, as if all letters were as wide."""
    personal = [
        found.span("number" if found["number"] else 0) for found in _PERSONAL.finditer(text)
    ]
    left, right = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
    for word in re.finditer(r"\S*\w\S*", text):
        if not any(start < word.end() and word.start() < end for start, end in personal):
            yield word[0], left + (right - left) * (word.start() + word.end()) / 2 / len(text)


def _wrongly_covered(title: str, out: Path, lines: dict[str, list[tuple[str, Array]]]) -> None:
    count, covered = 0, []
    for name, own in lines.items():
        paint = Paint.of(labelled.upright(out / name)).mask
        for word, (x, y) in (pair for line in own for pair in _harmless_words(*line)):
            count += 1
            covered += [word] * int(paint[min(int(y), len(paint) - 1), int(x)])
    print(f"{title}: {len(covered)} of {count} words, {len(covered) / count:.2%}", covered)


def _published(work: Path) -> None:
    folder, screens = sets.unpacked("text-dev"), sets.unpacked("screens")
    out = score.painted(folder, work / "text", "--kinds", "text")
    print("text, text-dev", score.of_outputs(folder, out))
    labels = labelled.read(folder)
    receipts = [name for name in labels if name.startswith("receipt")]
    streets = [name for name in labels if name not in receipts]
    for part, names in {"receipts": receipts, "streets": streets}.items():
        gone: list[bool] = []
        for name in names:
            gone += map(Paint.read(folder, out, name).hides, labels[name])
        print(f"text, {part}: {np.mean(gone):.1%} of {len(gone)}", flush=True)

    on_screens = {path.name: peers.by_ocr(path) for path in sets.pictures(screens)}
    on_receipts = {name: [(one.text, one.corners) for one in labels[name]] for name in receipts}
    for title, leaving in {"narrower pii": ("--except", NEWER), "pii": ()}.items():
        out, options = work / title, ("--kinds", "pii", "--fill", COLOUR, *leaving)
        out.mkdir()  # or a single receipt would take this as its file name
        paths = (folder / name for name in receipts)
        commands.seconds(commands.words("hide", *paths, "-o", out, *options))
        _wrongly_covered(f"{title}, receipts", out, on_receipts)
        _wrongly_covered(f"{title}, screens", commands.hide(screens, out, *options), on_screens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sets.add_folders(parser)
    folders = parser.parse_args().folders
    for folder in folders:
        print(f"text, {sets.title(folder)}", score.of_unsee(folder, "--kinds", "text"), flush=True)
    if not folders:
        with tempfile.TemporaryDirectory() as name:
            _published(Path(name))


if __name__ == "__main__":
    main()
