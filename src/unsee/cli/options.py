"""Arguments that several commands share."""

from argparse import ArgumentParser, _ActionsContainer
from pathlib import Path

from unsee import extras
from unsee.errors import UnseeError

_MOST_MATCH_BYTES = 2**20


def add_search(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="pictures, folders, or - for a pipe"
    )
    parser.add_argument(
        "--clipboard", action="store_true", help="the picture on the clipboard, in place of INPUT"
    )
    add_filters(parser)


def check_inputs(inputs: list[str], clipboard: bool) -> None:
    if bool(inputs) == clipboard:
        raise UnseeError(f"give an INPUT or --clipboard{', not both' * clipboard}")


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


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace outputs that exist; never an input"
    )
