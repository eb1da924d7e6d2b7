"""Evaluating the finished filter on pictures that were held out, and saying how it went."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from unsee.core import regions
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.filter_file import FilterFile
from unsee.core.progress import Progress, counting
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.data.rows import Side
from unsee.detectors.kind import Scene
from unsee.pipeline.taught import Taught
from unsee.training.region import cutouts, sheet

_MOST = 2000  # pictures a class
_MOST_PIXELS = 5e8
_NOTHING = 0.25  # a lead of the private pictures' hits over the public ones' that is no use
_POOR, _WIDE, _STILL_APART = 0.2, 0.4, 0.85
MISSED, ALARM = "private, but nothing is found in it", "public, but something is found in it"
FAINT = "private, and its secret is found only faintly"


@dataclass(frozen=True)
class Outcome:
    is_private: bool
    is_hit: bool
    """Something was covered or, of a pasted example, all of it."""
    cover: float
    thumbnail: Array


@dataclass(frozen=True)
class Evaluation:
    private: int
    missed: int
    public: int
    false_alarms: int
    cover: float
    """The mean share that is covered of a private picture in which something is."""
    sheet: bytes
    was_taught: bool = False
    """A class had no picture held out, so these are the ones that it learned from."""
    unsure: tuple[tuple[str, str], ...] = ()
    """Pictures' names, each with a reason. They stay out of the file."""

    def figures(self) -> dict[str, float]:
        return {
            name: value for name, value in vars(self).items() if name not in ("sheet", "unsure")
        }

    @property
    def has_learned(self) -> bool:
        lead = 1 - self.missed / self.private - self.false_alarms / self.public
        return lead >= _NOTHING


def _on_held_out(
    file: FilterFile, contents: Contents, examples: list[Array], progress: Progress, most: int
) -> Evaluation:
    filter = Taught(file, "", "")
    held = np.flatnonzero(contents.sides > Side.TRAIN)
    if was_taught := set(contents.labels[held]) != set(contents.labels):
        held = contents.on(Side.TRAIN)
    most = min(most, max(int(_MOST_PIXELS / contents.sizes.prod(1, float).mean()), 50))
    cases = [
        (place, is_private)
        for is_private in (True, False)
        for place in held[contents.labels[held] == (is_private and not examples)][:most].tolist()
    ]

    def seen(case: tuple[int, bool]) -> Outcome:
        place, is_private = case
        rgb, outline = contents.rgb(place), None
        if examples and is_private:
            rgb, outline = cutouts.stamped(rgb, examples, place)
        size = rgb.shape[1::-1]
        covered = regions.mask(filter.regions(Scene(Canvas(rgb, "rgb"))), *size[::-1]) > 0
        is_hit = covered.any()
        if outline is not None:
            is_hit = covered[*outline.clip(0, np.subtract(size, 1)).T[::-1]].all()
        return Outcome(
            is_private, bool(is_hit), float(covered.mean()), sheet.thumbnail(rgb, covered)
        )

    counts, shown, covers = np.zeros((2, 2), int), sheet.Sheet(), []
    task, unsure = "Evaluating it on pictures held out", []
    outcomes = counting(mapped(seen, cases), len(cases), task, progress)
    for (place, _), one in zip(cases, outcomes, strict=True):
        if one.is_private != one.is_hit and not (examples and one.is_private):
            unsure.append((contents.rows[place].name, MISSED if one.is_private else ALARM))
        counts[int(one.is_private), int(one.is_hit)] += 1
        shown.add(one.thumbnail, is_private=one.is_private, is_hit=one.is_hit)
        covers += [one.cover] if one.is_private and one.cover else []
    (clean, alarms), (missed, hit) = counts.tolist()
    return Evaluation(
        missed + hit,
        missed,
        clean + alarms,
        alarms,
        float(np.mean(covers or [0])),
        shown.jpeg(),
        was_taught,
        tuple(unsure),
    )


def warnings(result: Evaluation, training: dict[str, Any]) -> list[str]:
    """They go into the filter file, and `hide` repeats them."""
    kept = [one for one in training["rounds"] if one["is_kept"]]
    if not result.has_learned:
        return [
            "It learned nothing that tells the private pictures from the public ones, so it"
            " protects nothing. Give more pictures, ones in which the secret is larger, or more"
            " --minutes."
        ]
    found = []
    if result.cover > _WIDE:
        found.append(
            f"It covers {result.cover:.0%} of a private picture, so it has probably learned the"
            " background. Give public pictures of the same places and things, without the secret."
        )
    elif kept and kept[0]["auc"] > _STILL_APART:
        found.append(
            "With its regions erased, an attacker still tells the classes apart by the background."
            " So it cannot hide that there was a secret, and may have learned something beside it."
        )
    if result.was_taught:
        found.append("No split held pictures out, so it was tried only on those that taught it.")
    if result.missed > _POOR * result.private:
        found.append(
            f"It missed {result.missed} of the {result.private} secrets that it was tried on."
        )
    if training["training_done"] < 0.3:
        found.append(
            f"Its detector had time for only {training['training_done']:.0%} of its training."
        )
    return found


def recorded(
    file: FilterFile,
    contents: Contents,
    examples: list[Array],
    progress: Progress,
    most: int = _MOST,
) -> Evaluation:
    """Its figures and warnings are put into the file. `most` counts the pictures of a class."""
    earlier = file.settings.setdefault("warnings", [])
    result = _on_held_out(file, contents, examples, progress, most)
    file.settings["warnings"] = [*warnings(result, file.training), *earlier]
    file.training["held_out"] = result.figures()
    return result
