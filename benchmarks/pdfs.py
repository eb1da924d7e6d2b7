"""PDFs: whether they come out whole, clean, searchable and small, and how fast. It needs Poppler
and qpdf."""

import argparse
import json
import re
import subprocess
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

import unsee
from benchmarks import commands, peers, planted, sets

_PASSWORD = "openpassword"  # of the one encrypted sample


def _run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


def _poppler(program: str, path: Path, *rest: object) -> str:
    return _run(program, "-upw", _PASSWORD, path, *rest).stdout


def _words(path: Path) -> Counter[str]:
    text = unicodedata.normalize("NFKC", _poppler("pdftotext", path, "-"))
    return Counter(re.findall(r"\w+", text))


def _shapes(path: Path) -> list[int]:
    """Each page's width, height and turn."""
    listed = _poppler("pdfinfo", path, "-l", 9999)
    found = re.findall(r"size: +([\d.]+) x ([\d.]+) pts.*\n.*rot: +(\d+)", listed)
    return [round(float(number)) for page in found for number in page]


def _pictures(path: Path, folder: Path) -> list[Path]:
    _poppler("pdftoppm", path, "-r", 200, "-png", "-cropbox", folder / path.stem)
    return sorted(folder.glob(f"{path.stem}-*.png"))


def _hidden(folder: Path, work: Path) -> dict[Path, Path]:
    (password := work / "password").write_text(_PASSWORD)
    out = work / "out"
    if not out.exists():
        commands.hide(folder, out, "--include", "pdf", "--password-file", password)
    return {path: out / path.relative_to(folder) for path in sorted(folder.rglob("*.pdf"))}


def whole(folder: Path, work: Path) -> None:
    pairs, sound, kept, total, sizes = _hidden(folder, work), 0, 0, 0, []
    for source, out in pairs.items():
        checks = _run("qpdf", "--check", out), _run("pdftoppm", "-r", 10, out, work / "page")
        is_valid = not any(done.returncode or done.stderr for done in checks)
        sound += is_valid and _shapes(source) == _shapes(out)
        before, after = _words(source), _words(out)
        kept, total = kept + (before & after).total(), total + before.total()
        size = out.stat().st_size / 1000 / (pages := len(_shapes(out)) // 3)
        is_scan = re.search(r"image +\d{4} +\d{4}", _poppler("pdfimages", source, "-list"))
        sizes += [size] * (before.total() > 100 * pages and not is_scan)
        words = f"{(before & after).total()} of {before.total()} words"
        print(f"  {source.name}: {words}, {size:.0f} kB a page")
    print(f"valid, with the same pages and sizes: {sound} of {len(pairs)}")
    print(f"words that pdftotext still gives: {kept / total:.1%} of {total}, unseen ones included")
    print(f"kB for a page of text: median {np.median(sizes):.0f}, at most {max(sizes):.0f}")


def _leaks(path: Path, secret: str, work: Path) -> bool:
    read = [line for page in _pictures(path, work) for line, _ in peers.by_ocr(page)]
    inside = planted.inflated(path.read_bytes()).decode("latin-1")
    return any(secret in text for text in (*read, inside, _poppler("pdftotext", path, "-")))


def secrets(folder: Path, work: Path) -> None:
    rng, before, after = Random(0), 0, 0
    places = [*planted.SHOWN, *planted.UNSEEN, *planted.RIDING] * 4
    for number, place in enumerate(places):
        name = "".join(rng.choices("bdkmprst", k=1) + rng.choices("aeunrst", k=7))
        (source := work / f"in{number}.pdf").write_bytes(
            planted.with_secret(place, f"{name}@example.org", rng)
        )
        (out := work / f"out{number}.pdf").write_bytes(unsee.hide(source, kinds="pii"))
        before, after = before + _leaks(source, name, work), after + _leaks(out, name, work)
    print(f"planted secrets found, of {len(places)}: {before} before and {after} after")


def speed(folder: Path, work: Path) -> None:
    """Of files with 100 words a page and no scan, once the models are loaded."""
    hider, times, pages = unsee.load(kinds="pii"), np.zeros(2), 0
    hider.apply(planted.with_secret("picture", "Jane Roe, 555 0100", Random(0)))
    for source in sorted(folder.rglob("*.pdf")):
        is_scan = re.search(r"image +\d{4} +\d{4}", _poppler("pdfimages", source, "-list"))
        if is_scan or _words(source).total() < 100 * len(_shapes(source)) // 3:
            continue
        pages += len(pictures := _pictures(source, work))
        for column, files in enumerate([[source], pictures]):
            started = time.process_time()
            for file in files:
                hider.apply(file.read_bytes(), password=_PASSWORD)
            times[column] += time.process_time() - started
    own, read = times
    print(f"pii, times as fast as on pictures: {read / own:.1f}")
    print(f"CPU seconds for {pages} pages: {own:.0f}, and {read:.0f} as pictures")


def _checked(path: Path, *options: object) -> list[dict]:
    done = _run(*commands.words("check", path, "--json", "--kinds", "codes", *options))
    return json.loads(done.stdout)["files"]


def boxes(folder: Path, work: Path) -> None:
    """A box of x-ray's is found if one of our findings lies in it."""
    found, count, others = 0, 0, []
    for file in _checked(folder / "filings"):
        theirs = json.loads(_run(commands.peer("xray"), file["file"]).stdout)
        ours = [one for one in file["findings"] if "text" in one["kind"]]
        middles = [(one["frame"] + 1, *np.mean(one["polygon"], axis=0)) for one in ours]
        bad = [(int(page), *one["bbox"]) for page, own in theirs.items() for one in own]
        holds = np.array(
            [
                [p == q and a - 3 < x < c + 3 and b - 3 < y < d + 3 for q, x, y in middles]
                for p, a, b, c, d in bad
            ],
            bool,
        ).reshape(len(bad), len(middles))
        found, count = found + holds.any(axis=1).sum(), count + len(bad)
        if extra := (~holds.any(axis=0)).sum():
            others.append(f"{extra} in {Path(file['file']).name}")
    print(f"x-ray's bad boxes that check finds: {found} of {count}; beyond them: {others}")
    _hidden(folder, work)
    files = _checked(work / "out")
    riding = [f"{one['kind']} in {Path(f['file']).name}" for f in files for one in f["findings"]]
    print(f"findings in unsee's own outputs: {Counter(riding) or 'none'}")


def main() -> None:
    parts = {part.__name__: part for part in (whole, secrets, speed, boxes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--folder", type=Path, help="of PDFs, in place of the published set")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for name in args.parts:
            parts[name](args.folder or sets.unpacked("pdfs"), Path(work))


if __name__ == "__main__":
    main()
