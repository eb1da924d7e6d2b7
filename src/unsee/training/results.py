"""What training and sweeps give back."""

import copy
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unsee.api import Filter
from unsee.core import files, filter_file
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.pipeline.redactor import Redactor

_NAME = "trained.unsee"


@dataclass(frozen=True, eq=False, repr=False)
class TrainedFilter(Filter):
    """A filter that has just been trained. Apply, stream or audit it as any other `unsee.Filter`.

    Its regions have the kind "trained". Those of a saved filter are named after its file.

    Attributes:
        reached_goal: False if a region filter learned nothing, or if a channel missed its budget
            or could not be tested. None for an autoencoder, whose training measures no leak.
        contact_sheet: For a region filter, a JPEG of held-out pictures with its regions painted
            over. It shows any secret that was missed, so keep it as private as the pictures.
        unsure: For a region filter, the pictures that it gets wrong or only just right, each as its
            name and the reason. Its file does not keep them.
    """

    _file: FilterFile
    _checkpoint: Path | None
    reached_goal: bool | None
    contact_sheet: bytes | None
    unsure: tuple[tuple[str, str], ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        """The ways in which it falls short. Its file keeps them, and `unsee hide` repeats them."""
        return tuple(self._file.settings.get("warnings", ()))

    @property
    def record(self) -> dict[str, Any]:
        """What it was trained on and what was measured: the `training` field of its file."""
        return copy.deepcopy(self._file.training)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the file that `unsee train` writes, and delete the checkpoint of a finished run.

        Args:
            path: The filter file, for `unsee.load` and `unsee hide --filter`.
            overwrite: Whether a file that is there already may be replaced.

        Raises:
            UnseeError: The file exists, or cannot be written.
        """
        files.write(Path(path), filter_file.dumps(self._file), overwrite=overwrite)
        if self._checkpoint and self._checkpoint.resolve() != Path(path).resolve():
            self._checkpoint.unlink(missing_ok=True)

    def __reduce__(self) -> tuple[object, ...]:
        """A redactor is copied as its settings, and those cannot name a file that is not saved."""
        return trained, (self._file, None, self.reached_goal, self.contact_sheet, self.unsure)


def trained(
    file: FilterFile,
    checkpoint: Path | None,
    reached_goal: bool | None,
    sheet: bytes | None = None,
    unsure: tuple[tuple[str, str], ...] = (),
) -> TrainedFilter:
    checkpoint = checkpoint and checkpoint.absolute()  # the current folder may change
    redactor = Redactor.of_file(file, _NAME)
    return TrainedFilter(redactor, file, checkpoint, reached_goal, sheet, unsure)


class MissedGoalError(UnseeError):
    """Training ended, but its filter does not do what was asked. The message says why.

    Attributes:
        filter: The filter as it is, so that the work is not lost.
    """

    def __init__(self, filter: TrainedFilter) -> None:
        super().__init__(filter)
        self.filter = filter

    def __str__(self) -> str:
        return " ".join(self.filter.warnings)


@dataclass(frozen=True, kw_only=True)
class SweepPoint:
    """One method at one setting, and how its audit went.

    Attributes:
        name: The method and the setting, such as "channel, MSE 0.01".
        row: Its row of `table.csv`, by column: "mse", "accuracy", "verdict" and so on. It is empty
            if the point failed.
        filter_path: The filter file, if one was trained.
        reached_goal: False if the point failed, missed its budget, or could not be tested.
        warnings: What the best attacker's accuracy does not show.
        failure: Why the point could not be trained or audited, or None.
    """

    name: str
    row: dict[str, Any]
    filter_path: Path | None
    reached_goal: bool
    warnings: tuple[str, ...]
    failure: str | None
