"""Training a region filter, from start to end."""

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
from unsee.detectors.taught import GRAPH, MaskDetector, Search
from unsee.fills import learned
from unsee.nn.budget import Budget
from unsee.pipeline import decoys, taught
from unsee.training.checkpoint import StageCache
from unsee.training.region import (
    backbone,
    cutouts,
    detector,
    distribution,
    evaluation,
    rounds,
    samplers,
    tuning,
)
from unsee.training.region.attack import Attacker
from unsee.training.region.dataset import Dataset, Found
from unsee.training.region.filling import Filling
from unsee.training.region.patches import Patches
from unsee.training.region.settings import BACKBONE, Settings

LEAST_PICTURES = 10
_EXACT_STEPS, _AUGMENTED_STEPS = 1600, 2400
# Each stage's part of the time, where one patch attacker has 1.
_ROUNDS, _DETECTOR, _FILL = 3, 8, 2.5


class _Trainer:
    def __init__(
        self, dataset: Dataset, settings: Settings, examples: list[Array], budget: Budget
    ) -> None:
        self._dataset, self._settings = dataset, settings
        self._examples, self._budget = examples, budget
        self._is_exact = dataset.is_small and not examples

    def _attacker(self) -> tuple[Attacker, str | None, list[str]]:
        name, patches = self._settings.backbone, Patches(self._dataset, self._budget)
        if name == "none" or (name is None and self._dataset.is_small):
            return patches, None, []
        self._budget.progress("Loading the backbone", 0)
        try:
            model = backbone.loaded(name or BACKBONE)
        except UnseeError as error:
            if name is not None:
                raise
            advice = "Photos need it to train well: get online, or give its folder as --backbone."
            return patches, None, [f"It was taught without a backbone ({error}). {advice}"]
        return (
            backbone.Backbone(model, self._dataset, self._budget),
            Path(name or BACKBONE).name,
            [],
        )

    def game(self) -> dict[str, Any]:
        if self._examples:
            return {"found": {}, "rounds": [], "backbone": None, "warnings": []}
        attacker, name, warnings = self._attacker()
        played = rounds.played(attacker, self._dataset, self._budget, 2 if name else 4)
        kept = rounds.chosen(played, self._dataset)
        history = [
            {"cover": one.cover, "leak": one.leak, "auc": one.auc, "is_kept": one is kept}
            for one in played
        ]
        # A box with an edge in plain background trains a vague one, which moves with the content.
        doubtful = attacker.doubtful if self._is_exact and isinstance(attacker, Patches) else ()
        found = {p: seen.tolist() for p, seen in kept.found.items() if p not in doubtful}
        return {"found": found, "rounds": history, "backbone": name, "warnings": warnings}

    def trained_detector(self, found: Found) -> dict[str, Any]:
        dataset, zoom = self._dataset, tuning.zoom(found)
        places = np.flatnonzero(~(dataset.is_held & dataset.has_plenty))
        secrets = sum(len(found.get(place, ())) > 0 for place in places.tolist())
        sampler: samplers.Sampler
        if self._is_exact:
            sampler, steps = (
                samplers.ExactSampler(dataset, found, places),
                min(_EXACT_STEPS, 300 + 3 * secrets),
            )
        else:
            sampler, steps = (
                samplers.AugmentedSampler(dataset, found, self._examples, places, zoom),
                _AUGMENTED_STEPS,
            )
        self._budget.planned = _DETECTOR + _FILL * self._is_exact + 2 * dataset.has_plenty + 1
        effort = replace(self._budget.effort("Training the detector", _DETECTOR), length=1)
        graph = detector.trained(sampler, steps if secrets or self._examples else 0, effort)
        search = tuning.search(dataset, zoom, has_examples=bool(self._examples))
        return {"graph": graph, "search": asdict(search), "done": effort.done}

    def _places(self) -> Array:
        most = None if self._is_exact else 300
        return self._dataset.of(0 if self._examples else 1)[:most]

    def _with_secret(self, place: int) -> Array:
        rgb = self._dataset.pictures[place]
        return cutouts.stamped(rgb, self._examples, place)[0] if self._examples else rgb

    def _found_by(self, trained: MaskDetector) -> Found:
        places = self._places()

        def found(place: int) -> Array:
            return trained.find(self._with_secret(place))

        results = counting(
            mapped(found, places), len(places), "Running the detector", self._budget.progress
        )
        return dict(zip(places.tolist(), results, strict=True))

    def finish(self, graph: bytes, search: Search, useful: Array | None) -> dict[str, Any]:
        dataset, budget = self._dataset, self._budget
        if not self._is_exact:
            search = tuning.calibrated(
                MaskDetector(graph, search), map(self._with_secret, self._places()[:150])
            )
        trained, graphs = MaskDetector(graph, search), {GRAPH: graph}
        found, result = self._found_by(trained), dict[str, Any](leak=None, fill=None)
        if any(len(seen) for seen in found.values()):
            if self._is_exact and dataset.has_plenty and not budget.is_behind:
                budget.planned = 2 + _FILL
                search, result["leak"] = tuning.margin(
                    Patches(dataset, budget), dataset, found, search
                )
            if self._settings.hides_presence:
                jitter = (
                    tuning.jitter(trained, dataset, found) if self._is_exact else tuning.MOST_JITTER
                )
                rng, sizes = np.random.default_rng(budget.seed), dataset.sizes[list(found)]
                fitted = distribution.fitted(list(found.values()), sizes, jitter, rng)
                graphs |= {decoys.FILE: fitted.dumps()} if fitted else {}
            budget.planned = _FILL
            if not budget.is_behind:
                covered = [search.with_margin(seen, dataset.size(p)) for p, seen in found.items()]
                filling = Filling(dataset, boxes.sides(np.concatenate(covered)), budget)
                comparison = filling.compared(drawing := filling.trained(), useful)
                result["fill"] = asdict(comparison)
                graphs |= {learned.GRAPH: drawing} if comparison.is_learned_better else {}
        return {**result, "graphs": graphs, "search": asdict(search)}


def train(
    contents: Contents,
    settings: Settings,
    examples: list[Array],
    *,
    checkpoint: Path | None,
    budget: Budget,
) -> tuple[FilterFile, evaluation.Evaluation]:
    """Go on from the last stage in the checkpoint. With examples, every picture is a public one."""
    places = contents.to_train_on(LEAST_PICTURES, labels=(0,) if examples else (0, 1))
    run = {**asdict(settings), "seed": budget.seed, "pictures": contents.digest(places)}
    run["examples"] = cutouts.digest(examples)
    if cache := StageCache(checkpoint, run):
        budget.progress(f"Resuming from {checkpoint}", 0)
    with Store() as store:
        dataset = Dataset(contents, places, store, budget.progress)
        trainer = _Trainer(dataset, settings, examples, budget)
        budget.planned = _ROUNDS + _DETECTOR + _FILL
        game = cache.kept("game", trainer.game)
        budget.restart(stage=1)
        found = {place: boxes.of(seen) for place, seen in game["found"].items()}
        stage = cache.kept("finder", lambda: trainer.trained_detector(found))
        budget.restart(stage=2)
        useful = contents.useful[dataset.sources] if contents.useful_column else None
        made = trainer.finish(stage["graph"], Search(**stage["search"]), useful)
    public, private = np.bincount(dataset.labels, minlength=2).tolist()
    training = {
        **run,
        "backbone": game["backbone"],
        "private_pictures": private,
        "public_pictures": public,
        "rounds": game["rounds"],
        "training_done": stage["done"],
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
    result = evaluation.on_held_out(file, contents, examples, budget.progress)
    running["warnings"] = [*evaluation.warnings(result, training), *game["warnings"]]
    training["held_out"] = result.figures()
    return file, result
