"""Training a region filter, from start to end."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import unsee
from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.canvas import Canvas
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.core.progress import counting
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.data.store import Store
from unsee.detectors.kind import Scene
from unsee.detectors.taught import GRAPH, MaskDetector, Search
from unsee.fills import learned
from unsee.nn.budget import Budget
from unsee.pipeline import decoys, outlined, taught
from unsee.training.checkpoint import StageCache
from unsee.training.region import (
    backbone,
    cutouts,
    detector,
    distribution,
    evaluation,
    outlining,
    rounds,
    samplers,
    tuning,
)
from unsee.training.region.attack import Attacker
from unsee.training.region.dataset import Dataset, Found
from unsee.training.region.filling import Filling
from unsee.training.region.outlining import Outlined
from unsee.training.region.patches import Patches
from unsee.training.region.settings import BACKBONE, LEAST_PICTURES, Settings

_EXACT_STEPS, _AUGMENTED_STEPS = 1600, 2400
# Each stage's part of the time, where one patch attacker has 1.
_ROUNDS, _DETECTOR, _FILL = 3, 8, 2.5
_TO_TRUST_OUTLINES, _AS_LITTLE = 30, 0.02  # private pictures held out; the leak that they may add
_CORE = 0.5  # a taught detector's upright box round a tilted secret is half empty
_MOST_QUESTIONED, _FAINT = 100, 1.25  # pictures a class; times the threshold


@dataclass(frozen=True)
class Finished:
    """Parts of the filter file."""

    settings: dict[str, Any]
    facts: dict[str, Any]
    graphs: dict[str, bytes]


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
        if name and self._dataset.has_few:
            played, kept = rounds.only(attacker, self._dataset)
        else:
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
        self._budget.planned = _DETECTOR + _FILL * self._is_exact + 2 * dataset.has_plenty + 1
        effort = replace(self._budget.effort("Training the detector", _DETECTOR), length=1)
        search = tuning.search(dataset, zoom, has_examples=bool(self._examples))
        sampler: samplers.Sampler
        if self._is_exact:
            sampler = samplers.ExactSampler(dataset, found, places)
            steps = min(_EXACT_STEPS, 300 + 3 * secrets)
        else:
            sampler = samplers.AugmentedSampler(dataset, found, self._examples, places, zoom)
            steps = _AUGMENTED_STEPS // (2 if dataset.has_few else 1)
        graph = detector.trained(sampler, steps if secrets or self._examples else 0, effort)
        return {"graph": graph, "search": asdict(search), "done": effort.done}

    def _places(self) -> Array:
        most = None if self._is_exact or self._settings.hides_presence else 300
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

    def _outlined(self, contents: Contents, trained: MaskDetector, found: Found) -> Outlined | None:
        """None unless tight outlines leave a fresh attacker no more than boxes do.

        They suit a flat thing with an edge of its own, and might leave a part of anything else.
        """
        dataset, budget = self._dataset, self._budget
        if self._examples or len(dataset.of(1, held=True)) < _TO_TRUST_OUTLINES:
            return None
        finder, first = outlined.by_network(trained), outlined.Outlining(core=_CORE)
        if not (made := outlining.learned(contents, dataset.sources, finder, first, budget)):
            return None
        detector, places = outlined.OutlinedDetector(finder, made.outlining), list(found)

        def tight(place: int) -> Array:
            scene = Scene(Canvas(dataset.pictures[place], "rgb"))
            return detector.with_margin(detector.found(scene), dataset.size(place))

        wide = {p: trained.with_margin(seen, dataset.size(p)) for p, seen in found.items()}
        budget.planned, attacker = 2, Patches(dataset, budget)
        by_boxes = attacker(wide, "Attacking its boxes")
        shapes = dict(zip(places, mapped(tight, places), strict=True))
        by_outlines = attacker(shapes, "Attacking its outlines")
        return made if by_outlines.leak <= by_boxes.leak + _AS_LITTLE else None

    def _boxes_decoys(self, trained: MaskDetector, found: Found) -> dict[str, bytes]:
        dataset = self._dataset
        jitter = tuning.jitter(trained, dataset, found) if self._is_exact else tuning.MOST_JITTER
        rng, sizes = np.random.default_rng(self._budget.seed), dataset.sizes[list(found)]
        fitted = distribution.fitted(list(found.values()), sizes, jitter, rng)
        return {decoys.FILE: fitted.dumps()} if fitted else {}

    def _fill(
        self, found: Found, search: Search, useful: Array | None
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        """Its record and any graph. For small pictures, which have no texture to continue."""
        dataset = self._dataset
        covered = [search.with_margin(seen, dataset.size(p)) for p, seen in found.items()]
        filling = Filling(dataset, boxes.sides(np.concatenate(covered)), self._budget)
        comparison = filling.compared(drawing := filling.trained(), useful)
        graphs = {learned.GRAPH: drawing} if comparison.is_learned_better else {}
        return asdict(comparison), graphs

    def finish(self, graph: bytes, search: Search, contents: Contents) -> Finished:
        dataset, budget, hides = self._dataset, self._budget, self._settings.hides_presence
        if not self._is_exact:
            search = tuning.calibrated(
                MaskDetector(graph, search),
                map(self._with_secret, self._places()[:150]),
                has_few=dataset.has_few,
            )
        trained = MaskDetector(graph, search)
        found, made = self._found_by(trained), Finished({}, {"leak": None, "fill": None}, {})
        if any(len(seen) for seen in found.values()):
            if self._is_exact and dataset.has_plenty and not budget.is_behind:
                budget.planned = 2 + _FILL
                search, made.facts["leak"] = tuning.margin(
                    Patches(dataset, budget), dataset, found, search
                )
            if (
                hides
                and not dataset.is_small
                and (tight := self._outlined(contents, trained, found))
            ):
                made.settings["outlining"] = asdict(tight.outlining)
                made.facts["rim_accuracy"] = tight.rim_accuracy
                made.graphs[decoys.FILE] = tight.decoys.dumps()
            elif hides:
                made.graphs.update(self._boxes_decoys(trained, found))
            budget.planned = _FILL
            if dataset.is_small and not budget.is_behind:
                useful = contents.useful[dataset.sources] if contents.useful_column else None
                made.facts["fill"], graphs = self._fill(found, search, useful)
                made.graphs.update(graphs)
        made.settings.update(search=asdict(search), hides_presence=decoys.FILE in made.graphs)
        made.graphs[GRAPH] = graph
        return made

    def unsure(self, detector: MaskDetector, contents: Contents) -> Iterator[tuple[str, str]]:
        """Of the pictures that taught it."""
        dataset, sure = self._dataset, detector.search.sureness
        places = np.concatenate([dataset.of(label)[:_MOST_QUESTIONED] for label in (1, 0)])
        peaks = mapped(lambda place: tuning.peak(detector, dataset.pictures[place]), places)
        for place, peak in zip(places, peaks, strict=True):
            name = contents.rows[dataset.sources[place]].name
            if not dataset.labels[place]:
                yield from [(name, evaluation.ALARM)] * (peak > sure)
            elif peak < _FAINT * sure:
                yield name, evaluation.FAINT if peak > sure else evaluation.MISSED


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
        budget.planned = _ROUNDS + _DETECTOR + _FILL * dataset.is_small
        game = cache.kept("game", trainer.game)
        budget.restart(stage=1)
        found = {place: boxes.of(seen) for place, seen in game["found"].items()}
        stage = cache.kept("finder", lambda: trainer.trained_detector(found))
        budget.restart(stage=2)
        made = trainer.finish(stage["graph"], Search(**stage["search"]), contents)
        trained = MaskDetector(stage["graph"], Search(**made.settings["search"]))
        unsure = tuple(trainer.unsure(trained, contents))
    public, private = np.bincount(dataset.labels, minlength=2).tolist()
    training = {
        **run,
        "backbone": game["backbone"],
        "private_pictures": private,
        "public_pictures": public,
        "rounds": game["rounds"],
        "training_done": stage["done"],
        **made.facts,
        "unsee": unsee.__version__,
    }
    del training["hides_presence"]
    running = made.settings | taught.SETTINGS | {"warnings": game["warnings"]}
    file = FilterFile(taught.METHOD, running, training, made.graphs)
    result = evaluation.recorded(file, contents, examples, budget.progress)
    return file, replace(result, unsure=tuple(dict.fromkeys(unsure + result.unsure)))
