"""Teaching a filter, from start to end."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

import unsee
from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.core.progress import counting
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.data.store import Store
from unsee.detectors.taught import GRAPH, Finder, Search
from unsee.fills import learned
from unsee.nn.budget import Budget
from unsee.pipeline import decoys, taught
from unsee.training.checkpoint import Shelf
from unsee.training.region import backbone, cutouts, drills, law, rounds, student, trial, tuning
from unsee.training.region.attack import Attacker
from unsee.training.region.course import Course, Found
from unsee.training.region.filling import Filling
from unsee.training.region.patches import Patches
from unsee.training.region.settings import BACKBONE, Settings

LEAST_PICTURES = 10
_EXACT_STEPS, _VARIED_STEPS = 1600, 2400
# Each stage's part of the time, where one patch attacker has 1.
_ROUNDS, _STUDENT, _FILL = 3, 8, 2.5


class _Teaching:
    def __init__(
        self, course: Course, settings: Settings, examples: list[Array], budget: Budget
    ) -> None:
        self._course, self._settings = course, settings
        self._examples, self._budget = examples, budget
        self._is_exact = course.is_small and not examples

    def _attacker(self) -> tuple[Attacker, str | None, list[str]]:
        name, patches = self._settings.backbone, Patches(self._course, self._budget)
        if name == "none" or (name is None and self._course.is_small):
            return patches, None, []
        self._budget.progress("Loading the backbone", 0)
        try:
            model = backbone.loaded(name or BACKBONE)
        except UnseeError as error:
            if name is not None:
                raise
            advice = (
                "Photos teach far better with it: get online, or give its folder as --backbone."
            )
            return patches, None, [f"It was taught without a backbone ({error}). {advice}"]
        return backbone.Backbone(model, self._course, self._budget), Path(name or BACKBONE).name, []

    def game(self) -> dict[str, Any]:
        if self._examples:
            return {"found": {}, "rounds": [], "backbone": None, "warnings": []}
        attacker, name, warnings = self._attacker()
        played = rounds.played(attacker, self._course, self._budget, 2 if name else 4)
        kept = rounds.chosen(played, self._course)
        history = [
            {"cover": one.cover, "leak": one.leak, "auc": one.auc, "is_kept": one is kept}
            for one in played
        ]
        # A box with an edge in plain background teaches a vague one, which moves with the content.
        doubtful = attacker.doubtful if self._is_exact and isinstance(attacker, Patches) else ()
        found = {p: seen.tolist() for p, seen in kept.found.items() if p not in doubtful}
        return {"found": found, "rounds": history, "backbone": name, "warnings": warnings}

    def finder(self, found: Found) -> dict[str, Any]:
        course, zoom = self._course, tuning.zoom(found)
        places = np.flatnonzero(~(course.is_held & course.has_plenty))
        secrets = sum(len(found.get(place, ())) > 0 for place in places.tolist())
        practice: drills.Drills
        if self._is_exact:
            practice, steps = (
                drills.Exact(course, found, places),
                min(_EXACT_STEPS, 300 + 3 * secrets),
            )
        else:
            practice, steps = (
                drills.Varied(course, found, self._examples, places, zoom),
                _VARIED_STEPS,
            )
        self._budget.planned = _STUDENT + _FILL * self._is_exact + 2 * course.has_plenty + 1
        effort = replace(self._budget.effort("Teaching the finder", _STUDENT), length=1)
        graph = student.trained(practice, steps if secrets or self._examples else 0, effort)
        search = tuning.search(course, zoom, has_examples=bool(self._examples))
        return {"graph": graph, "search": asdict(search), "done": effort.done}

    def _places(self) -> Array:
        most = None if self._is_exact else 300
        return self._course.of(0 if self._examples else 1)[:most]

    def _with_secret(self, place: int) -> Array:
        rgb = self._course.pictures[place]
        return cutouts.stamped(rgb, self._examples, place)[0] if self._examples else rgb

    def _found_by(self, taught: Finder) -> Found:
        places = self._places()

        def found(place: int) -> Array:
            return taught.find(self._with_secret(place))

        results = counting(
            mapped(found, places), len(places), "Running the finder", self._budget.progress
        )
        return dict(zip(places.tolist(), results, strict=True))

    def finish(self, graph: bytes, search: Search, useful: Array | None) -> dict[str, Any]:
        course, budget = self._course, self._budget
        if not self._is_exact:
            search = tuning.calibrated(
                Finder(graph, search), map(self._with_secret, self._places()[:150])
            )
        taught, graphs = Finder(graph, search), {GRAPH: graph}
        found, result = self._found_by(taught), dict[str, Any](leak=None, fill=None)
        if any(len(seen) for seen in found.values()):
            if self._is_exact and course.has_plenty and not budget.is_behind:
                budget.planned = 2 + _FILL
                search, result["leak"] = tuning.margin(
                    Patches(course, budget), course, found, search
                )
            if self._settings.hides_presence:
                jitter = (
                    tuning.jitter(taught, course, found) if self._is_exact else tuning.MOST_JITTER
                )
                rng, sizes = np.random.default_rng(budget.seed), course.sizes[list(found)]
                fitted = law.fitted(list(found.values()), sizes, jitter, rng)
                graphs |= {decoys.FILE: fitted.dumps()} if fitted else {}
            budget.planned = _FILL
            if not budget.is_behind:
                covered = [search.with_margin(seen, course.size(p)) for p, seen in found.items()]
                filling = Filling(course, boxes.sides(np.concatenate(covered)), budget)
                contest = filling.contest(drawing := filling.trained(), useful)
                result["fill"] = asdict(contest)
                graphs |= {learned.GRAPH: drawing} if contest.is_won else {}
        return {**result, "graphs": graphs, "search": asdict(search)}


def train(
    contents: Contents,
    settings: Settings,
    examples: list[Array],
    *,
    checkpoint: Path | None,
    budget: Budget,
) -> tuple[FilterFile, trial.Trial]:
    """Go on from the last stage in the checkpoint. With examples, every picture is a public one."""
    places = contents.to_train_on(LEAST_PICTURES, labels=(0,) if examples else (0, 1))
    run = {**asdict(settings), "seed": budget.seed, "pictures": contents.digest(places)}
    run["examples"] = cutouts.digest(examples)
    if cache := Shelf(checkpoint, run):
        budget.progress(f"Resuming from {checkpoint}", 0)
    with Store() as store:
        course = Course(contents, places, store, budget.progress)
        teaching = _Teaching(course, settings, examples, budget)
        budget.planned = _ROUNDS + _STUDENT + _FILL
        game = cache.kept("game", teaching.game)
        budget.restart(stage=1)
        found = {place: boxes.of(seen) for place, seen in game["found"].items()}
        detector = cache.kept("finder", lambda: teaching.finder(found))
        budget.restart(stage=2)
        useful = contents.useful[course.sources] if contents.useful_column else None
        made = teaching.finish(detector["graph"], Search(**detector["search"]), useful)
    public, private = np.bincount(course.labels, minlength=2).tolist()
    training = {
        **run,
        "backbone": game["backbone"],
        "private_pictures": private,
        "public_pictures": public,
        "rounds": game["rounds"],
        "training_done": detector["done"],
        "leak": made["leak"],
        "fill": made["fill"],
        "unsee": unsee.__version__,
    }
    del training["hides_presence"]
    running = {
        "search": made["search"],
        "hides_presence": decoys.FILE in made["graphs"],
        "warnings": [],
    }
    file = FilterFile(taught.METHOD, running, training, made["graphs"])
    tried = trial.on_held_out(file, contents, examples, budget.progress)
    running["warnings"] = [*trial.warnings(tried, training), *game["warnings"]]
    training["held_out"] = tried.figures()
    return file, tried
