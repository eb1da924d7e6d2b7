"""On real pictures: how much writing `text` covers, and what `pii` covers that it should not."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import commands, peers, sets
from unsee.core.arrays import Array

SCORER = sets.scorer()
# Apart from the finder's own rules: an address with "@", and numbers after a telephone's label.
_PERSONAL = re.compile(
    r"(?i)\S+@\S+\.\S+|\b(?:tel|fax|phone|h/?p|hotline|mobile|careline|whatsapp|call)\b[^\d(+]{0,14}"
    r"(?P<number>[\d(+][\d\s()/,+-]{6,})|\+\d[\d ()-]{8,}"
)


def _rows(folder: Path) -> list[dict]:
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]


def _harmless_words(text: str, corners: Array) -> Iterator[tuple[str, Array]]:
    """Each word of a line that is not personal, with its middle, as if all letters were as wide."""
    personal = [
        found.span("number" if found["number"] else 0) for found in _PERSONAL.finditer(text)
    ]
    left, right = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
    for word in re.finditer(r"\S*\w\S*", text):
        if not any(start < word.end() and word.start() < end for start, end in personal):
            yield word[0], left + (right - left) * (word.start() + word.end()) / 2 / len(text)


def _wrongly_covered(title: str, lines: dict[Path, list[tuple[str, Array]]]) -> None:
    count, covered = 0, []
    for path, own in lines.items():
        paint = SCORER["painted"](path)
        for word, (x, y) in (pair for line in own for pair in _harmless_words(*line)):
            count += 1
            covered += [word] * int(paint[min(int(y), len(paint) - 1), int(x)])
    print(f"pii, {title}: {len(covered)} of {count} words, {len(covered) / count:.2%}", covered)


def main() -> None:
    folder, screens = sets.unpacked("text-dev"), sets.unpacked("screens")
    with tempfile.TemporaryDirectory() as name:
        out = commands.hide(folder, Path(name) / "text", "--kinds", "text", "--fill", "#ff00ff")
        scores = SCORER["score"](folder, out)
        del scores["missed"]
        print("text, text-dev", json.dumps(scores))
        for part in ("receipt", "street"):
            gone = [
                SCORER["is_gone"](paint, polygon)
                for file, polygons in sets.labels(folder).items()
                if file.startswith("receipt") == (part == "receipt")
                for paint in [SCORER["painted"](out / file)]
                for polygon in polygons
            ]
            print(f"text, {part}s: {np.mean(gone):.1%} of {len(gone)}", flush=True)

        options = "--kinds", "pii", "--fill", "#ff00ff"
        receipts = [row for row in _rows(folder) if row["file"].startswith("receipt")]
        out = Path(name) / "pii"
        commands.seconds(
            commands.words("hide", *(folder / r["file"] for r in receipts), "-o", out, *options)
        )
        lines = {
            out / row["file"]: [(r["text"], np.array(r["polygon"])) for r in row["regions"]]
            for row in receipts
        }
        _wrongly_covered("receipts", lines)
        commands.hide(screens, out, *options)
        _wrongly_covered("screens", {out / p.name: peers.by_ocr(p) for p in sets.pictures(screens)})


if __name__ == "__main__":
    main()
