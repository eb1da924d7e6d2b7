"""The arguments that name labelled pictures, and the others that `train` and `audit` share."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsee.cli import report, tasks
from unsee.cli.options import Once
from unsee.core import files
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress
from unsee.data.picture_set import PictureSet
from unsee.io.pictures import formats
from unsee.training import TrainedFilter

if TYPE_CHECKING:
    from unsee.data.contents import Contents


def duration(text: str) -> float:
    """argparse puts this function's name in its message."""
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)


def declare(parser: ArgumentParser, *, minutes: str) -> None:
    data = parser.add_argument_group("the pictures", "Give two folders, or a table and a column.")
    data.add_argument(
        "--private", action=Once, type=Path, metavar="DIR", help="pictures with the secret"
    )
    data.add_argument("--public", action=Once, type=Path, metavar="DIR", help="pictures without it")
    data.add_argument(
        "--labels",
        action=Once,
        type=Path,
        metavar="FILE.csv",
        help="a table with a `file` column, and perhaps `split`",
    )
    data.add_argument(
        "--secret", action=Once, metavar="COLUMN", help="the column with the secret's values"
    )
    data.add_argument(
        "--useful", action=Once, metavar="COLUMN", help="a column that should stay predictable"
    )
    data.add_argument(
        "--group",
        action=Once,
        metavar="COLUMN",
        help="a person or clip, to keep on one side of the split",
    )
    parser.add_argument("--minutes", type=duration, metavar="M", help=minutes)
    parser.add_argument("--seed", type=int, metavar="N", help="for the random numbers (default: 0)")
    parser.add_argument(
        "--device", type=str.lower, choices=("cpu", "cuda"), help="default: cuda if there is one"
    )


@dataclass(frozen=True)
class Data:
    private: Path | None = None
    public: Path | None = None
    labels: Path | None = None
    secret: str | None = None
    useful: str | None = None
    group: str | None = None

    @classmethod
    def taken_from(cls, arguments: dict[str, Any]) -> "Data":
        data = cls(*(arguments.pop(name) for name in cls.__dataclass_fields__))
        given = {name for name, value in vars(data).items() if value is not None}
        if given != {"private", "public"} and given - {"useful", "group"} != {"labels", "secret"}:
            raise UnseeError(
                "give --private DIR and --public DIR, or else --labels FILE.csv and --secret"
                " COLUMN; --useful and --group name columns, so they go with the table"
            )
        return data

    def read(self, progress: Progress) -> PictureSet:
        if self.private and self.public:
            return PictureSet.from_folders(
                private=self.private, public=self.public, progress=progress
            )
        if self.public:
            return PictureSet.from_public(self.public, progress=progress)
        return PictureSet.from_table(
            self.labels or "",
            secret=self.secret or "",
            useful=self.useful,
            group=self.group,
            progress=progress,
        )


class Unread(PictureSet):
    """It is read at its first use, so that wrong settings are refused before that long wait."""

    def __init__(self, source: Data, progress: Progress) -> None:
        self._read = partial(source.read, progress)

    @cached_property
    def _contents(self) -> "Contents":  # type: ignore[override]
        report.warn((pictures := self._read()).warnings)
        return pictures._contents


@dataclass(frozen=True)
class Training:
    """What every method of `train` is told."""

    output: Path
    overwrite: bool
    minutes: float | None
    seed: int
    device: str | None

    @property
    def checkpoint(self) -> Path:
        return self.output.with_name(f"{self.output.name}.checkpoint")

    def run(
        self, train: Callable[..., TrainedFilter], source: Data, **given: Any
    ) -> tuple[TrainedFilter, PictureSet]:
        """Train with the settings that were given, and save the filter."""
        check_outputs([self.output], [source.labels], overwrite=self.overwrite)
        with tasks.shown() as progress:
            filter = train(
                pictures := Unread(source, progress),
                **{name: value for name, value in given.items() if value is not None},
                minutes=self.minutes,
                checkpoint=self.checkpoint,
                strict=False,
                seed=self.seed,
                device=self.device,
                progress=progress,
            )
        filter.save(self.output, overwrite=self.overwrite)
        return filter, pictures

    @property
    def advice(self) -> str:
        return f"give the same pictures to: unsee audit --filter {self.output}"


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], *, overwrite: bool
) -> None:
    """Refuse now what would otherwise be refused after a long run."""
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken or formats.is_named_as_picture(path):
            raise UnseeError(
                f"the output {path} has the name of an input, a picture or another output"
            )
        taken.add(os.path.realpath(path))
        files.check_free(path, overwrite=overwrite)
        folder = next(folder for folder in path.absolute().parents if folder.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise UnseeError(f"the output {path} cannot be written in {folder}")
