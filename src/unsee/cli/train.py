"""Learn a filter from pictures with and without a secret."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from unsee.cli import data, options, train_autoencoder, train_channel, train_region
from unsee.core.errors import UnseeError

_METHODS = {"region": train_region, "autoencoder": train_autoencoder, "channel": train_channel}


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
        " Raval et al., which redraws the whole picture; channel erases an attribute, such as a"
        " smile",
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
    for other in _METHODS.values():
        for option, flag in other.OPTIONS.items():
            if option not in _METHODS[method].OPTIONS and given.pop(option, None) is not None:
                names = (name for name, one in _METHODS.items() if option in one.OPTIONS)
                raise UnseeError(f"{flag} goes with --method {' or '.join(names)}")
    job = data.Training(output, overwrite, minutes, seed or 0, device)
    status: int = _METHODS[method].run(job, **given)
    return status
