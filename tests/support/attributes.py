"""Small seeded picture sets whose secret is spread over the whole picture."""

import cv2
import numpy as np
from PIL import Image

SIDE = 16
_ROWS = np.linspace(-1, 1, SIDE)[:, None, None]
PATTERNS = [np.cos(np.pi * k * _ROWS) * np.ones((SIDE, SIDE, 3)) for k in (1, 2, 3)]


def picture(rng, value):
    """Smooth colours, which are reddish or not, and the faint waves of the secret's value."""
    is_red = int(rng.random() < 0.5)
    coarse = rng.normal(120, 35, (3, 3, 3)) + np.array([40 * is_red, 0, 0])
    waves = sum(rng.normal(14 * (k == value), 3) * wave for k, wave in enumerate(PATTERNS))
    smooth = cv2.resize(coarse, (SIDE, SIDE)) + waves + rng.normal(0, 1, (SIDE, SIDE, 3))
    return smooth.clip(0, 255).astype(np.uint8), is_red


def many(count, values=2, seed=1):
    rng, labels = np.random.default_rng(seed), np.arange(count) % values
    return [picture(rng, label)[0] for label in labels], labels


def write(folder, count, values=("no", "yes")):
    """labels.csv, with the columns file, waves, red and split."""
    rng, rows = np.random.default_rng(0), ["file,waves,red,split"]
    for number in range(count):
        rgb, is_red = picture(rng, value := number % len(values))
        Image.fromarray(rgb).save(folder / f"{number}.png")
        split = ("fit", "attack", "fit", "test", "fit", "attack", "fit")[number % 7]
        rows.append(f"{number}.png,{values[value]},{is_red},{split}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return ["--labels", folder / "labels.csv", "--secret", "waves"]
