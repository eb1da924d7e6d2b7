"""Arguments that several commands share."""

import sys
from argparse import ArgumentParser, _ActionsContainer
from collections.abc import Iterator
from pathlib import Path

from unsee import extras
from unsee.cli import report
from unsee.errors import UnseeError
from unsee.filters import keys, networks
from unsee.filters.redactor import Redactor
from unsee.media import file_list
from unsee.media.jobs import PIPE

_MOST_MATCH_BYTES = 2**20


def add_search(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="pictures, clips, folders, or - for a pipe"
    )
    parser.add_argument(
        "--clipboard", action="store_true", help="the picture on the clipboard, in place of INPUT"
    )
    parser.add_argument(
        "--files-from", metavar="LIST", help="a file with more inputs, one a line, or - for a pipe"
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


def listed(inputs: list[str], files_from: str | None, clipboard: bool) -> Iterator[str] | None:
    """The names of --files-from, once the ways of giving inputs have been checked."""
    if (bool(inputs) or files_from is not None) == clipboard:
        raise UnseeError(f"give an INPUT or --clipboard{', not both' * clipboard}")
    if files_from == PIPE and PIPE in inputs:
        raise UnseeError("the pipe cannot carry both a list and a picture")
    return None if files_from is None else file_list.names(files_from)


def patterns(match: list[str], match_files: list[Path]) -> list[str] | None:
    """Those of --match, and then the lines of each --match-file."""
    given = list(match)
    for path in match_files:
        extras.check("text", "--match-file")
        from charset_normalizer import from_path

        try:
            if path.stat().st_size > _MOST_MATCH_BYTES:
                raise UnseeError(f"{path} is over the limit of {_MOST_MATCH_BYTES // 2**20} MiB")
            text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        except OSError as error:
            raise UnseeError(f"cannot read the patterns in {path}: {error.strerror}") from None
        lines = [line.strip() for line in str(text or "").splitlines() if line.strip()]
        if not lines or any("\0" in line for line in lines):
            raise UnseeError(f"{path} holds no patterns; it must be plain text, with one a line")
        given += lines
    return given or None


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
        "--kinds", metavar="KIND,...", help="codes, faces, text, pii or all (default: codes)"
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
