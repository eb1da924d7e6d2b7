"""Names and addresses covered, other words kept, and CPU time, beside Presidio's image redactor."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from benchmarks import commands, labelled, peers, score, sets
from benchmarks.documents.sheet import font
from benchmarks.paint import COLOUR
from recipes.names import conll

_PAGES, _SENTENCES = 35, 5
_FONTS = (
    "DejaVuSans",
    "DejaVuSerif",
    "DejaVuSansMono",
    "LiberationSans-Regular",
    "LiberationSerif-Regular",
)
_THEMES = (("white", "black"), ("#f4f1e8", "#333333"), ("#1e2127", "#d8dee9"))
_GERMAN, _SOCIAL = "ger_ner_evals/corpora/germaner/NER-de-test.tsv", "broad_twitter_corpus/f.conll"
_CORPORA: dict[str, tuple[str, tuple[int, ...], Callable[[str], str]]] = {
    "German news": (_GERMAN, (1, 2), str),
    "social media, WNUT": ("emerging_entities_17/emerging.dev.conll", (), str),
    "social media, Twitter": (_SOCIAL, (), str),
    "Spanish news": ("wikineural/data/conll/es/val.conllu", (1, 2), str),
    "French Wikipedia": ("wikineural/data/wikineural/fr/val.conllu", (1, 2), str),
    "German news in lower case": (_GERMAN, (1, 2), str.lower),
    "German news in capitals": (_GERMAN, (1, 2), str.upper),
}
"""Each with its columns of words and tags, and its letter case."""


def _sentences(path: Path, columns: Sequence[int], rng: Random) -> Iterator[conll.Sentence]:
    """Two with a name for each without. GermEval's sentences from Wikipedia are not news."""
    text = re.sub(r"(?s)#\thttp://de\.wikipedia.*?\n\n", "", path.read_text("utf-8"))
    usable = [
        sentence
        for sentence in conll.words(text, *columns)
        if 3 < len(sentence) < 45 and all(len(w) < 30 and max(w) < "\u0180" for w, _ in sentence)
    ]
    named = [one for one in usable if any(kind == "PER" for _, kind in one)]
    others = [one for one in usable if not any(kind == "PER" for _, kind in one)]
    chosen = rng.sample(named, 2 * _PAGES * _SENTENCES // 3 + 1)
    chosen += rng.sample(others, _PAGES * _SENTENCES // 3)
    rng.shuffle(chosen)
    return iter(chosen)


def _page(sentences: Iterator[conll.Sentence], rng: Random) -> tuple[Image.Image, list[dict]]:
    """Like those of `names-dev`: the words of other entities count neither way."""
    face, (paper, ink) = font(rng.choice(_FONTS), rng.choice([15, 18, 22, 26])), rng.choice(_THEMES)
    image = Image.new("RGB", (44 * face.size, 60 * face.size), paper)
    pen, regions, y = ImageDraw.Draw(image), [], face.size
    for sentence in sentences:
        x = face.size
        for word, kind in sentence:
            if x + face.getlength(word) > image.width - face.size:
                x, y = face.size, y + round(1.5 * face.size)
            pen.text((x, y), word, ink, face)
            mask, offset = face.getmask2(word)
            if kind in ("PER", "O") and sum(map(str.isalnum, word)) > 1:
                a, b, c, d = np.add(mask.getbbox(), np.tile(np.add((x, y), offset), 2)).tolist()
                polygon = [(a, b), (c, b), (c, d), (a, d)]
                regions.append({"kind": "name" if kind == "PER" else "keep", "polygon": polygon})
            x += round(face.getlength(word + " " * (word not in "@#")))
        y += round(2.6 * face.size)
    return image.crop((0, 0, image.width, y)), regions


def _drawn(title: str, corpora: Path) -> Path:
    folder, (name, columns, case) = sets.CACHE / "names-drawn" / title, _CORPORA[title]
    if not (folder / labelled.LABELS).exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng, rows = Random(0), []
        sentences = _sentences(corpora / name, columns, rng)
        cased = ([(case(word), kind) for word, kind in one] for one in sentences)
        for file in (f"{number:03}.png" for number in range(_PAGES)):
            image, regions = _page(islice(cased, _SENTENCES), rng)
            image.save(folder / file)
            rows.append(json.dumps({"file": file, "regions": regions}))
        (folder / labelled.LABELS).write_text("\n".join(rows))
    return folder


def _cpu_seconds(command: Sequence[object]) -> float:
    """Tesseract gets one thread, since its others only spin and would count against it."""
    before, limited = sum(os.times()[2:4]), os.environ | {"OMP_THREAD_LIMIT": "1"}
    subprocess.run(list(map(str, command)), check=True, capture_output=True, env=limited)
    return sum(os.times()[2:4]) - before


def _compare(title: str, folder: Path, with_peer: bool) -> list[float]:
    options = ("--kinds", "pii", "--fill", COLOUR)
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        runs = {"unsee": (ours, commands.words("hide", folder, "-o", ours, *options))}
        if with_peer:
            runs["Presidio"] = theirs, peers.presidio(Path(theirs), labelled.pictures(folder))
        times = []
        for tool, (outputs, command) in runs.items():
            times.append(_cpu_seconds(command))
            result = score.of_outputs(folder, Path(outputs))
            gone = ", ".join(f"{kind} {share:.1%}" for kind, share in result.by_kind.items())
            print(
                f"{title}, {tool}: of {result.regions}, gone: {gone}; kept {result.kept:.1%};"
                f" {times[-1]:.1f} s of CPU",
                flush=True,
            )
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sets.add_folders(parser)
    parser.add_argument("--corpora", type=Path, help="the clones that docs/benchmarks.md lists")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    published = (sets.unpacked(f"names-dev/{name}") for name in ("web", "forms", "receipts"))
    folders = {str(sets.title(folder)): folder for folder in args.folders or published}
    folders |= {title: _drawn(title, args.corpora) for title in _CORPORA if args.corpora}
    times = np.array([_compare(*pair, not args.no_peers) for pair in folders.items()])
    if not args.no_peers:
        ratios = times[:, 0] / times[:, 1]
        print(
            f"CPU time over Presidio's: {times[:, 0].sum() / times[:, 1].sum():.2f}"
            f" ({ratios.min():.2f} to {ratios.max():.2f} by set)"
        )


if __name__ == "__main__":
    main()
