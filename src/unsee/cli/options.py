"""Arguments that several commands share."""

from argparse import ArgumentParser, _ActionsContainer
from pathlib import Path


def add_search(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="pictures, folders, or - for a pipe"
    )
    add_filters(parser)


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
    parser.add_argument("--kinds", metavar="KIND,...", help="what to look for (default: codes)")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="T",
        help="from 0 to 1; lower misses less and raises more false alarms (default: 0.5)",
    )


def add_fill(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--fill",
        help="inpaint, mosaic, or a colour as '#rrggbb' (default: a filter's own, or inpaint)",
    )


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace outputs that exist; never an input"
    )
