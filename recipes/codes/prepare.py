"""Step 1: gather the real examples and draw the synthetic ones."""

import argparse
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from recipes.codes import examples
from recipes.codes.examples import Example
from recipes.codes.scenes import Studio
from unsee.core.arrays import Array

SCREENSHOTS = Path("/usr/share/gimp/2.0/help/en/images")


def load(work: Path, name: str) -> list[Example]:
    """Read back what this step wrote."""
    loaded: list[Example] = pickle.loads((work / f"{name}.pickle").read_bytes())
    return loaded


def _draw(seed: int, backgrounds: list[Array], count: int) -> list[Example]:
    cv2.setNumThreads(1)
    studio = Studio(np.random.default_rng(seed), backgrounds, stock=count // 4)
    return [studio.example() for _ in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds codes-train, ean-train and scenes/train")
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--count", type=int, default=30_000, help="synthetic examples; 0 keeps them"
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    sets = {
        "real": examples.labelled(args.data / "codes-train", linear=False)
        + examples.labelled(args.data / "ean-train", linear=True),
        "clean": examples.clean(args.data / "scenes" / "train") + examples.clean(SCREENSHOTS),
    }
    if args.count:
        backgrounds = [example.grey for example in sets["clean"] if not example.unsure]
        with ProcessPoolExecutor(2) as pool:
            draw = partial(_draw, backgrounds=backgrounds, count=args.count // 2)
            first, second = pool.map(draw, (2 * args.seed, 2 * args.seed + 1))
        sets["synthetic"] = first + second
    for name, made in sets.items():
        (args.work / f"{name}.pickle").write_bytes(pickle.dumps(made))
        print(name, len(made), "pictures,", sum(len(example.codes) for example in made), "codes")


if __name__ == "__main__":
    main()
