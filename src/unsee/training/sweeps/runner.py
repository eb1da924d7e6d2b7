"""Training and auditing each point, and keeping it so that it is never done twice."""

import hashlib
import json
import math
import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

import unsee
from unsee import audit
from unsee.audit import evaluation, runner
from unsee.audit.reporting.report import Report
from unsee.audit.subjects import external
from unsee.audit.subjects.subjects import Auditable
from unsee.core import files, filter_file
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.core.progress import Progress
from unsee.data.picture_set import Contents
from unsee.io.pictures import pillow
from unsee.nn.budget import Budget
from unsee.training import autoencoder, checkpoint
from unsee.training import settings as autoencoders
from unsee.training.channel import record, training
from unsee.training.channel.settings import Settings
from unsee.training.sweeps.plan import CHANNELS, Point
from unsee.transforms.redrawing import shrunk

MARKER = "sweep.json"
_TILE = 96


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What all points share."""

    size: int | None
    minutes: float | None
    """For each filter's training."""
    seed: int
    device: torch.device


@dataclass(frozen=True)
class Result:
    point: Point
    stem: Path
    """Of its files: the audit's .json and .html, the strip's .png, and a filter's .unsee."""
    audit: dict[str, Any] | None = None
    failure: str = ""

    @property
    def shortfalls(self) -> list[str]:
        """The budgets that were not reached, and whatever else gives `train` the status 1."""
        warnings = self.audit["warnings"] if self.audit else []
        return [one for one in warnings if one.startswith(("The asked ", "No attacker could "))]

    @property
    def cautions(self) -> list[str]:
        """What its best attacker's accuracy does not show."""
        if not self.audit:
            return []
        plain = ("Exposed:", "Content: they can read it")
        found = [line for line in self.audit["summary"] if line.startswith(plain)]
        return [*found, *self.audit["doubts"], *self.shortfalls]


def strip(pictures: list[Array]) -> bytes:
    return pillow.saved([Image.fromarray(np.hstack([shrunk(p, _TILE) for p in pictures]))], "PNG")


def check_folder(folder: Path) -> None:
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
    def _workshop(self) -> training.Workshop:
        division, conditions = training.Division(self._contents), self._conditions
        budget = self._budget(conditions.minutes, self._progress)
        opened = training.workshop(division, conditions.size, self._checkpoint, budget)
        return self._stack.enter_context(opened)

    def _trained(self, point: Point, stem: Path, progress: Progress) -> FilterFile:
        conditions = self._conditions
        if point.method in CHANNELS:
            workshop, aware = self._workshop, point.method == "aware-channel"
            budget = self._budget(conditions.minutes, progress)
            budget.planned = training.planned(point.goal)
            settings = Settings(goal=point.goal, aware=aware, utility=point.utility)
            return workshop.trained(settings, budget)
        size = conditions.size or max(self._contents.working_size() // 16 * 16, 16)
        chosen = autoencoders.chosen(
            "cpu", size=size, privacy_weight=point.value, seed=conditions.seed
        )
        file = autoencoder.train(
            self._contents,
            chosen,
            checkpoint=stem.with_suffix(".checkpoint"),
            deadline=self._budget(conditions.minutes, progress).deadline,
            device=conditions.device,
            progress=progress,
        )
        checkpoint.remove(stem.with_suffix(".checkpoint"))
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
                self._workshop.clear()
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
            found = replace(found, warnings=[*file.settings["warnings"], *found.warnings])
            report = Report(found, report._judgement, report._exhibits)
        written = {
            ".png": strip(report._exhibits.strip),
            ".html": report.to_html().encode(errors="replace"),
            ".json": report.to_json().encode(),  # last, since it marks the point as done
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
    """Another release may have judged more kindly, so its audits are made again."""
    return path.exists() and _loaded(path).get("settings", {}).get("unsee") == unsee.__version__


def _loaded(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise UnseeError(f"cannot read {path}: {error.strerror}; give another folder") from None
    except (ValueError, TypeError):
        raise UnseeError(f"{path} is damaged; delete it to have it made again") from None
