"""Arguments that several commands share."""

import sys
from argparse import Action, ArgumentError, ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from unsee.cli import report
from unsee.errors import UnseeError
from unsee.filters import keys, networks
from unsee.filters.redactor import Redactor
from unsee.media import file_list, pattern_files
from unsee.media.jobs import PIPE


class _Joined(Action):
    """For a list with commas. Each use adds to it."""

    def __call__(self, parser: ArgumentParser, given: Namespace, value: Any, *_: Any) -> None:
        earlier = getattr(given, self.dest)
        setattr(given, self.dest, value if earlier is None else f"{earlier},{value}")


class Once(Action):
    """For an option that says what to protect or attack. A second use must not drop the first."""

    def __call__(self, parser: ArgumentParser, given: Namespace, value: Any, *_: Any) -> None:
        if getattr(given, self.dest) not in (None, value):
            raise ArgumentError(self, "may be given only once")
        setattr(given, self.dest, value)


def add_search(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="pictures, clips, folders, or - for a pipe"
    )
    parser.add_argument(
        "--clipboard", action="store_true", help="the picture on the clipboard, in place of INPUT"
    )
    parser.add_argument(
        "--files-from",
        action="append",
        default=[],
        metavar="LIST",
        help="a file with more inputs, one a line, or - for a pipe; may be repeated",
    )
    add_filters(parser)
    add_provider(parser)


def add_provider(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        type=str.lower,
        choices=networks.PROVIDERS,
        default="cpu",
        help="where the networks run (default: cpu)",
    )


def listed(inputs: list[str], files_from: list[str], clipboard: bool) -> Iterator[str] | None:
    """The names of --files-from, once the ways of giving inputs have been checked."""
    if bool(inputs or files_from) == clipboard:
        raise UnseeError(f"give an INPUT or --clipboard{', not both' * clipboard}")
    if PIPE in files_from and PIPE in inputs:
        raise UnseeError("the pipe cannot carry both a list and a picture")
    lists = map(file_list.names, dict.fromkeys(files_from))
    return chain.from_iterable(lists) if files_from else None


def patterns(match: list[str], match_files: list[Path]) -> list[str] | None:
    """Those of --match, and then the lines of each --match-file."""
    files = [pattern_files.read(path) for path in match_files]
    report.warn(warning for file in files for warning in file.warnings)
    lines = [line for file in files for line in file.lines]
    return [*match, *lines, *(line for file in files for line in file.alternatives)] or None


def add_filters(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--filter",
        action="append",
        default=[],
        type=Path,
        dest="filters",
        metavar="FILE",
        help="a filter file from unsee train, in place of the default kind; may be repeated",
    )
    parser.add_argument(
        "--kinds",
        action=_Joined,
        metavar="KIND,...",
        help="codes, faces, text, pii or all; may be repeated (default: codes)",
    )
    parser.add_argument(
        "--match",
        action="append",
        default=[],
        metavar="PATTERN",
        help="words or a regular expression to look for as well; may be repeated",
    )
    parser.add_argument(
        "--match-file",
        action="append",
        default=[],
        type=Path,
        dest="match_files",
        metavar="FILE",
        help="the same, with one pattern a line",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="T",
        help="from 0 to 1; lower misses less and raises more false alarms (default: 0.5)",
    )


def add_fill(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--fill",
        help="inpaint, mosaic, bar, or a colour as '#rrggbb' (default: each kind's own)",
    )


def add_key(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key",
        type=Path,
        metavar="FILE",
        help="for a filter that hides presence; made if it is missing (default: your own)",
    )


def add_randomness(parser: ArgumentParser) -> None:
    add_key(parser)
    parser.add_argument(
        "--secret-value", metavar="V", help="the pictures' own, which an aware channel needs"
    )
    parser.add_argument(
        "--seed", type=int, metavar="N", help="repeat a channel's noise; a known seed voids it"
    )


def randomised(
    redactor: Redactor, key: Path | None, secret_value: str | None, seed: int | None
) -> tuple[Redactor, Path | None]:
    """With those three applied, and the key's file."""
    redactor = redactor.with_noise(secret_value, seed)
    if seed is not None:
        report.warn(["The noise is seeded. Against whoever knows the seed, it protects nothing."])
    path = key or (keys.default_path() if redactor.hides_presence else None)
    is_new = path is not None and not path.exists()
    redactor = redactor.with_key(path)
    if is_new:
        notice = f"Made the key {path}. Keep it, and keep it secret."
        print(report.printable(notice), file=sys.stderr)
    return redactor, path


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace outputs that exist; never an input"
    )
