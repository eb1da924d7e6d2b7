"""Arguments that several commands share."""

import json
import sys
import textwrap
from argparse import (
    Action,
    ArgumentError,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    _ActionsContainer,
)
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from unsee import fills
from unsee.cli import report
from unsee.core import networks
from unsee.core.errors import UnseeError, cause
from unsee.detectors import registry
from unsee.io import file_list, pattern_files, pdf, remote
from unsee.io.locations import PIPE
from unsee.io.video import containers
from unsee.pipeline import exceptions, keys
from unsee.pipeline.redactor import Redactor
from unsee.pipeline.settings import Settings

NOUNS = {pdf.NAME: "PDF"} | {word: noun for word, (_, noun) in containers.ON_REQUEST.items()}
"""For what each word of --include takes."""


class Joined(Action):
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


def on_disk(name: str) -> Path:
    if remote.is_address(name):
        raise ArgumentTypeError("it must be a file on this machine, not an address")
    return Path(name)


def add_search(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="pictures, PDFs, clips, folders, or - for a pipe"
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


def add_password(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--password-file",
        action=Once,
        type=Path,
        metavar="FILE",
        help="a file whose first line is the password of any encrypted PDF",
    )


def add_pdfs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--include",
        action=Joined,
        type=str.lower,
        metavar="FORMAT,...",
        help=f"also take these in folders and lists: {', '.join(NOUNS)}",
    )
    group = parser.add_argument_group("PDFs")
    group.add_argument(
        "--dpi", type=float, default=pdf.DPI, help=f"of each new page (default: {pdf.DPI})"
    )
    add_password(group)


def included(given: str | None) -> tuple[str, ...]:
    names = tuple(filter(None, (name.strip(" .") for name in (given or "").split(","))))
    if given is not None and not (names and set(names) <= NOUNS.keys()):
        raise UnseeError(f"--include takes {', '.join(NOUNS)}, not {given!r}")
    return names


def password(path: Path | None) -> str | None:
    if path is None:
        return None
    try:
        data = path.read_bytes()
        return next(iter(data.decode(json.detect_encoding(data)).splitlines()), "")
    except OSError as error:
        raise UnseeError(f"cannot read the password in {path}: {cause(error)}") from None
    except UnicodeDecodeError:
        raise UnseeError(f"cannot read the password in {path}: save it as UTF-8") from None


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


def settings(given: dict[str, Any]) -> Settings:
    """From the options that `add_filters` and its fellows declared, which it takes out."""
    files = [pattern_files.read(path) for path in given.pop("match_files")]
    report.warn(warning for file in files for warning in file.warnings)
    lines = [line for file in files for line in file.lines]
    lines += [line for file in files for line in file.alternatives]
    names = "kinds", "filters", "threshold", "fill", "secret_value", "seed", "device"
    chosen = {
        name: given.pop(name) for name in (*names, "exclude", "exclude_match") if name in given
    }
    return Settings.of(match=[*given.pop("match"), *lines], **chosen)


def kinds_help() -> str:
    """A package's kind is named and not loaded, so that a broken one cannot break the help."""
    rows = [(kind.name, kind.description) for kind in registry.BUILT_IN.values()]
    rows += [(registry.ALL, ", ".join(registry.IN_ALL))]
    rows += [(name, f"from the package {registry.origin(name)}") for name in registry.installed()]
    kinds = "".join(f"  {name:<21} {about}\n" for name, about in rows)
    labels = ", ".join(label.replace(" ", "-") for label in exceptions.built_in_labels())
    lines = textwrap.wrap(labels, 76, break_on_hyphens=False)
    return f"\nkinds:\n{kinds}\nlabels:\n" + "".join(f"  {line}\n" for line in lines)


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
        action=Joined,
        metavar="KIND,...",
        help=f"from the list below; may be repeated (default: {registry.DEFAULT})",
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
        "--except",
        action=Joined,
        dest="exclude",
        metavar="LABEL,...",
        help="leave regions with these labels, such as person-name; may be repeated",
    )
    parser.add_argument(
        "--except-match",
        action="append",
        default=[],
        dest="exclude_match",
        metavar="PATTERN",
        help="exact words for pii to leave, such as your own firm; may be repeated",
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
        help=f"{', '.join(fills.FILLS)}, or a colour as '#rrggbb' (default: each kind's own)",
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


def randomised(settings: Settings, key: Path | None) -> tuple[Redactor, Path | None]:
    """A redactor that is ready to hide, with its noise and its key, and that key's file."""
    redactor = Redactor.of(settings).with_noise(settings.secret_value, settings.seed)
    if settings.seed is not None:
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
