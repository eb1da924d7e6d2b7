"""Learn a filter from pictures with and without a secret."""

import math
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from unsee.cli import data, options, train_autoencoder, train_region
from unsee.errors import UnseeError

_METHODS = {"region": train_region, "autoencoder": train_autoencoder}


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="the filter file to write"
    )
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=_METHODS,
        default="region",
        help="region (the default) finds the secret and covers it; autoencoder is the obfuscator of"
        " Raval et al., which redraws the whole picture",
    )
    data.declare(parser, minutes="shorten the training to end in about this time")
    options.add_overwrite(parser)
    for method in _METHODS.values():
        method.declare(parser)
    parser.epilog = "After a kill, the same command resumes from FILE.checkpoint."


def run(
    *,
    output: Path,
    method: str,
    minutes: float | None,
    seed: int | None,
    device: str | None,
    overwrite: bool,
    **given: Any,
) -> int:
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    if not 0 <= (seed or 0) <= 2**32:
        raise UnseeError("the seed must be from 0 to 2³²")
    for name, other in _METHODS.items():
        for option, flag in other.OPTIONS.items():
            if option not in _METHODS[method].OPTIONS and given.pop(option, None) is not None:
                raise UnseeError(f"{flag} goes with --method {name}")
    job = data.Training(output, overwrite, deadline, seed or 0, device)
    status: int = _METHODS[method].run(job, **given)
    return status
