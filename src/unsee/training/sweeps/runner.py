"""Training and auditing each point, and keeping it so that it is never done twice."""

import hashlib
import json
import math
import re
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

import unsee
from unsee import audit
from unsee.audit import evaluation, runner, sample
from unsee.audit.reporting import examples
from unsee.audit.reporting.report import Report
from unsee.audit.subjects import external, subjects
from unsee.audit.subjects.subjects import Auditable, Shortfall
from unsee.core import files, filter_file
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.core.progress import Progress
from unsee.data.contents import Contents, file_of
from unsee.data.picture_set import PictureSet
from unsee.io.pictures import pillow
from unsee.nn.budget import Budget
from unsee.training.autoencoder import settings as autoencoders
from unsee.training.autoencoder import trainer
from unsee.training.channel import record, utilities
from unsee.training.channel import trainer as channels
from unsee.training.channel.settings import Settings, check_useful
from unsee.training.results import SweepPoint
from unsee.training.sweeps import curves
from unsee.training.sweeps.curves import Result
from unsee.training.sweeps.plan import CHANNELS, MARKER, Point
from unsee.transforms.redrawing import shrunk

_TILE = 96


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What all points share."""

    size: int | None
    minutes: float | None
    """For each filter's training."""
    seed: int
    device: torch.device


def _strip(pictures: list[Array]) -> bytes:
    return pillow.saved([Image.fromarray(np.hstack([shrunk(p, _TILE) for p in pictures]))], "PNG")


def _check_folder(folder: Path) -> None:
    if (
        folder.exists()
        and not (folder / MARKER).exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise UnseeError(f"{folder} holds other things; give a new folder, or one of a sweep")


class Sweep:
    def __init__(
        self,
        contents: Contents,
        folder: Path,
        conditions: Conditions,
        progress: Progress,
        stack: ExitStack,
    ) -> None:
        self._contents, self._folder, self._conditions = contents, folder, conditions
        self._progress, self._stack, self._series = progress, stack, runner.Series()
        self._checkpoint = folder / "channels.checkpoint"
        roles = contents.sides.tobytes() + contents.groups.tobytes() + contents.useful.tobytes()
        everything = contents.digest(np.arange(len(contents.rows))).encode() + roles
        run = {"pictures": hashlib.sha256(everything).hexdigest()}
        run |= {name: repr(getattr(conditions, name)) for name in ("size", "minutes", "seed")}
        if not (marker := folder / MARKER).exists():
            files.write(marker, json.dumps(run, indent=2).encode(), overwrite=False)
        earlier = _loaded(marker)
        if changed := [name for name, value in run.items() if earlier.get(name) != value]:
            raise UnseeError(
                f"{folder} holds a sweep that differs in: {', '.join(changed)}; give another folder"
            )

    def _budget(self, minutes: float | None, progress: Progress) -> Budget:
        deadline = time.monotonic() + 60 * (minutes or math.inf)
        return Budget(deadline, self._conditions.seed, self._conditions.device, progress)

    @cached_property
    def _channel_trainer(self) -> channels.Trainer:
        partition, conditions = channels.Partition(self._contents), self._conditions
        budget = self._budget(conditions.minutes, self._progress)
        opened = channels.opened(partition, conditions.size, self._checkpoint, budget)
        return self._stack.enter_context(opened)

    def _trained(self, point: Point, stem: Path, progress: Progress) -> FilterFile:
        conditions = self._conditions
        if point.method in CHANNELS:
            shared, aware = self._channel_trainer, point.method == "aware-channel"
            budget = self._budget(conditions.minutes, progress)
            budget.planned = channels.planned(point.goal, self._channel_trainer.pictures)
            settings = Settings(goal=point.goal, aware=aware, utility=point.utility)
            return shared.trained(settings, budget)
        size = conditions.size or max(self._contents.working_size() // 16 * 16, 16)
        chosen = autoencoders.chosen(
            "cpu", size=size, privacy_weight=point.value, seed=conditions.seed
        )
        saved = stem.with_suffix(".checkpoint")
        file = trainer.train(
            self._contents, chosen, saved, self._budget(conditions.minutes, progress)
        )
        saved.unlink(missing_ok=True)
        return file

    def _subject(self, point: Point, stem: Path, progress: Progress) -> Auditable:
        if point.method == "command":
            texts = [point.command, *external.split(point.command)]
            shown, *words = (text.replace("{strength}", str(point.value)) for text in texts)
            return external.program(words, shown)
        if point.method not in (*CHANNELS, "autoencoder"):
            return audit.baseline(point.method, max_mse=float(point.value) if point.value else None)
        if not (path := stem.with_suffix(".unsee")).exists():
            file = self._trained(point, stem, progress)
            files.write(path, filter_file.dumps(file), overwrite=False)
            if point.method in CHANNELS:
                self._channel_trainer.clear()
        return unsee.load(path)

    def _keep(self, point: Point, stem: Path, report: Report) -> None:
        found = report._findings
        if point.method in CHANNELS:
            count, path = sum(found.pictures["test"]), stem.with_suffix(".unsee")
            leak = evaluation.record(
                found.presence, found.controls.unfiltered, found.utility.mse, count
            )
            file = record.with_leak(filter_file.read(path), leak)
            files.write(path, filter_file.dumps(file), overwrite=True)
            missed = map(Shortfall, file.settings["warnings"])
            found = replace(found, warnings=[*missed, *found.warnings])
            report = Report(found, report._conclusion, report._predictions)
        shortfalls = [warning for warning in found.warnings if isinstance(warning, Shortfall)]
        numbers = json.loads(report.to_json()) | {"shortfalls": shortfalls}
        written = {
            ".png": _strip(report._predictions.strip),
            ".html": report.to_html().encode(errors="replace"),
            ".json": json.dumps(numbers, indent=2).encode(),  # last: it marks the point as done
        }
        for suffix, data in written.items():
            files.write(stem.with_suffix(suffix), data, overwrite=True)

    def result(self, point: Point, label: str) -> Result:
        """`label` goes before each line of progress."""
        words = re.sub(r"[^a-z0-9]+", "-", f"{point.curve} {point.value}".lower())[:60].strip("-")
        digest = hashlib.sha256(repr(point).encode(errors="replace")).hexdigest()[:6]
        stem = self._folder / "points" / f"{words}-{digest}"

        def progress(task: str, share: float) -> None:
            self._progress(f"{label} {task}", share)

        try:
            if not _is_done(stem.with_suffix(".json")):
                subject, budget = self._subject(point, stem, progress), self._budget(None, progress)
                report = runner.audited(self._contents, subject, budget, {}, series=self._series)
                self._keep(point, stem, report)
            return Result(point, stem, _loaded(stem.with_suffix(".json")))
        except UnseeError as error:
            return Result(point, stem, failure=str(error))


def _is_done(path: Path) -> bool:
    """Another release may have been more lenient, so its audits are made again."""
    found = _loaded(path) if path.exists() else {}
    return "shortfalls" in found and found.get("settings", {}).get("unsee") == unsee.__version__


def _loaded(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise UnseeError(f"cannot read {path}: {error.strerror}; give another folder") from None
    except (ValueError, TypeError):
        raise UnseeError(f"{path} is damaged; delete it to have it made again") from None


def _public(result: Result) -> SweepPoint:
    path = result.stem.with_suffix(".unsee")
    return SweepPoint(
        name=result.point.name,
        row=asdict(curves.Row.of(result)) if result.audit else {},
        filter_path=path if path.exists() else None,
        reached_goal=not (result.failure or result.shortfalls),
        warnings=tuple(result.cautions),
        failure=result.failure or None,
    )


def run(
    pictures: PictureSet,
    points: list[Point],
    folder: Path,
    conditions: Conditions,
    show_originals: bool,
    progress: Progress,
) -> tuple[SweepPoint, ...]:
    """The table, the plot and the page are written again after each point."""
    _check_folder(folder)
    for command in {point.command for point in points} - {""}:
        external.split(command)
    contents, results = pictures._contents.apart(), []
    for name in {point.utility for point in points} - {""}:
        check_useful(name, contents.useful_column)
        utilities.check(name, conditions.size or contents.working_size(), conditions.device)
    drawn = sample.drawn(contents, {})
    with ExitStack() as stack:
        sweep = Sweep(contents, folder, conditions, progress, stack)
        if show_originals:
            shown = [
                subjects.pixels(file_of(drawn.rows[p])) for p in examples.example_places(drawn)
            ]
            files.write(folder / "originals.png", _strip(shown), overwrite=True, mode=files.PRIVATE)
        for number, point in enumerate(points, 1):
            results.append(sweep.result(point, f"[{number}/{len(points)}] {point.method}."))
            curves.write(folder, results, has_originals=show_originals)
    return tuple(map(_public, results))
