"""The table and the figure of Raval et al. (2017), for their autoencoder and the baselines.

Arguments that are not listed here go to `unsee train`, such as `--preset paper --minutes 60`.
Run it again to resume. Delete the output folder to start afresh.
"""

import argparse
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import unsee
from benchmarks import commands, sets, stamped
from unsee.core import filter_file

BASELINES = {
    "No filter": ["none"],
    "Blur, σ 2": ["blur"],  # noqa: RUF001
    "Pixelation, 4 px": ["pixelation"],
    "Laplace noise, ε 10,000": ["laplace", "--epsilon", 10_000],
    "DP pixelation, 4 px, ε 30": ["dp-pixelation", "--epsilon", 30],
}
HEAD = """\
| Filter | Task: clean | filtered | retrained | Weak attacker | Strong attacker | Template matching | PSNR |
|---|---|---|---|---|---|---|---|
| Raval et al., as published | 96% | 86% | 91% | 50% | 75% | none | |"""  # noqa: E501


def figure(folder: Path, filter: unsee.Filter) -> Image.Image:
    """Inputs on the left and outputs on the right: three rows of private ones, three of public."""
    rows = [line.split(",") for line in (folder / "labels.csv").read_text().splitlines()]
    names = [Path(row[0]).name for row in rows if row[1:3] == ["test", "1"]]
    chosen = np.random.default_rng(0).choice(names, (6, 6), replace=False)
    sheet = Image.new("RGB", (13 * 34, 6 * 34), "white")
    for (row, column), name in np.ndenumerate(chosen):
        original = Image.open(folder / ("private" if row < 3 else "public") / name)
        sheet.paste(original, (column * 34 + 1, row * 34 + 1))
        sheet.paste(filter.apply(original).picture, ((column + 7) * 34 + 1, row * 34 + 1))
    return sheet.resize((sheet.width * 3, sheet.height * 3), Image.Resampling.NEAREST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=sets.CACHE / "raval")
    parser.add_argument("--jobs", type=int, default=1, help="rows to work on at once")
    parser.add_argument("--no-baselines", action="store_true")
    given, training = parser.parse_known_args()
    given.out.mkdir(parents=True, exist_ok=True)
    folder, file = stamped.cifar(), given.out / "autoencoder.unsee"
    data = [*commands.table(folder), "--useful", "animal"]

    def row(name: str, *subject: object) -> str:
        saved = given.out / f"{'-'.join(name.replace(',', '').replace('.', '_').split())}.json"
        result = commands.audited(saved, *data, "--boxes", folder / "boxes.jsonl", *subject)
        task, psnr = result["utility"]["task"], result["utility"]["psnr"]
        shares = [task["clean"], task["filtered"], task["retrained"], *commands.accuracies(result)]
        shares.append(result["place"]["template_matching"]["rate"])
        cells = [name, *(f"{share:.1%}" for share in shares), f"{psnr:.1f} dB" if psnr else ""]
        return f"| {' | '.join(cells)} |"

    def autoencoder() -> str:
        if not file.exists():
            train = commands.words("train", *data, "--method", "autoencoder", "-o", file, *training)
            subprocess.check_call(train)
        figure(folder, unsee.load(file)).save(given.out / "figure.png")
        name = (
            "Autoencoder, width {width:g}, λ {privacy_weight:g}, {loss} loss, {epochs:.0f} epochs"
        )
        return row(name.format(**filter_file.read(file).training), "--filter", file)

    with ThreadPoolExecutor(given.jobs) as pool:
        rows = [pool.submit(autoencoder)]
        for name, baseline in {} if given.no_baselines else BASELINES.items():
            rows.append(pool.submit(row, name, "--baseline", *baseline))
    print(HEAD, *(row.result() for row in rows), sep="\n")
    print(f"\nThe figure, and each row's report, are in {given.out}")


if __name__ == "__main__":
    main()
