"""An attacker for photos, of which there are few: a linear head on a frozen DINOv2.

It too is told only each picture's label. It calls a picture private by its three best patches.
"""

import math
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.core import boxes
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.progress import counting
from unsee.detectors import taught
from unsee.nn import devices
from unsee.nn.budget import Budget
from unsee.training.region import few
from unsee.training.region.attack import Attack
from unsee.training.region.dataset import Dataset, Found

MOST_PICTURES = 250  # a class
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, as DINOv2 was trained
_ALL_PATCHES, _LEAST_PATCHES, _MOST_PATCHES = 200_000, 256, 1200
_PATCHES_A_SECOND = 300  # of all the time: a round then takes about a seventh of it
_FINEST = 10  # pixels of the picture to a patch; enlarging further shows nothing new
_FOLDS, _STEPS, _BEST = 4, 40, 3
_FALSE_ALARMS = 0.05
# As shares of the way from a picture's own low scores to its peak. A patch's features take in the
# whole picture, so all of a private one scores high, and no fixed threshold finds the outline.
_OUTLINE, _ANOTHER = 0.55, 0.75


def loaded(name: str) -> nn.Module:
    """From a folder, or from Hugging Face or its cache. No code of the model's is run."""
    try:
        import transformers

        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        result: Any = transformers.Dinov2Model.from_pretrained(
            name, use_safetensors=True, output_loading_info=True
        )
    except Exception as error:  # the hub's client and the loader have errors of many classes
        cause = str(error).partition("\n")[0]
        raise UnseeError(f"cannot load the backbone {name}: {cause}") from None
    model, report = result
    if report["missing_keys"]:
        raise UnseeError(f"the backbone {name} is no DINOv2 model")
    network: nn.Module = model.eval().requires_grad_(False)
    return network


def _scores(features: Tensor, is_real: Tensor, labels: Tensor, folds: Tensor) -> Tensor:
    """N×T, from N×T×D. Each picture is scored by the one of four heads that did not train on it."""
    count, patches, depth = features.shape
    weights, biases = (features.new_zeros(*shape, _FOLDS) for shape in ((depth,), ()))
    adam = torch.optim.Adam([weights.requires_grad_(), biases.requires_grad_()], 0.02)
    say = (folds[:, None] != torch.arange(_FOLDS, device=folds.device)) / labels.bincount()[
        labels, None
    ]
    signs, absent = 2.0 * labels[:, None] - 1, ~is_real[..., None]
    for step in range(_STEPS):
        # From the mean of all patches down to the best few, so that no early accident is kept.
        best = max(round(patches * (_BEST / patches) ** (2 * step / _STEPS)), min(_BEST, patches))
        with torch.no_grad():
            chosen = (features @ weights).masked_fill(absent, -math.inf).topk(best, 1).indices
            shares = (
                features.new_zeros(count, patches, _FOLDS)
                .scatter_(1, chosen, 1)
                .masked_fill(absent, 0)
            )
            pooled = (shares / shares.sum(1, keepdim=True)).transpose(1, 2) @ features
        losses = functional.softplus(-signs * ((pooled * weights.T).sum(2) + biases))
        adam.zero_grad()
        torch.autograd.backward([(losses * say).sum() / 2 + weights.square().sum()])
        adam.step()
    return (features @ weights + biases).detach()[torch.arange(count), :, folds]


class Backbone:
    def __init__(self, model: nn.Module, dataset: Dataset, budget: Budget) -> None:
        self._model, self._dataset, self._budget = model.to(budget.device), dataset, budget
        self._patch = int(getattr(model.config, "patch_size"))  # noqa: B009
        self._private, self._public = (dataset.of(label)[:MOST_PICTURES] for label in (1, 0))
        each = min(_ALL_PATCHES, _PATCHES_A_SECOND * budget.seconds_left) / (
            len(self._private) + len(self._public)
        )
        self._patches = min(max(each, _LEAST_PATCHES), _MOST_PATCHES)

    def _grid(self, place: int) -> tuple[int, int]:
        width, height = self._dataset.size(place)
        wanted = max(min(self._patches, width * height / _FINEST**2), _LEAST_PATCHES)
        step = math.sqrt(width * height / wanted)
        across = min(max(round(width / step), 1), _MOST_PATCHES)
        return across, min(max(round(height / step), 1), _MOST_PATCHES)

    def _features(self, place: int, holes: Array) -> Tensor:
        rgb = self._dataset.pictures[place]
        rgb[holes] = taught.GREY
        across, down = self._grid(place)
        rgb = taught.resized(rgb, (across * self._patch, down * self._patch))
        standard = ((rgb / 255 - _MEAN) / _SPREAD).astype(np.float32)
        batch = torch.from_numpy(standard).to(self._budget.device).permute(2, 0, 1)[None]
        with devices.quickly(batch.device):
            features: Tensor = self._model(batch).last_hidden_state[0, 1:]
        return features

    def _maps(self, places: Array, holes: Iterator[Array], task: str) -> list[Array]:
        dataset, device, grids = self._dataset, self._budget.device, [self._grid(p) for p in places]
        lengths = torch.tensor([math.prod(grid) for grid in grids], device=device)
        depth = int(getattr(self._model.config, "hidden_size"))  # noqa: B009
        features = torch.zeros(len(places), int(lengths.max()), depth, device=device)
        for row, place in zip(
            features, counting(places, len(places), task, self._budget.progress), strict=True
        ):
            seen = self._features(place, next(holes))
            row[: len(seen)] = seen
        is_real = torch.arange(features.shape[1], device=device) < lengths[:, None]
        some = features[:, ::7][is_real[:, ::7]]
        features.sub_(some.mean(0)).div_(some.std(0) + 1e-6)
        if dataset.has_few:
            own = [row[:length] for row, length in zip(features, lengths, strict=True)]
            found = zip(few.scores(own, dataset.labels[places].tolist()), grids, strict=True)
            return [row.view(h, w).cpu().numpy() for row, (w, h) in found]
        # Groups are numbered by a hash, and a picture's stamped copy must share its fold.
        folds = np.unique(dataset.groups[places], return_inverse=True)[1] % _FOLDS
        labels = torch.from_numpy(dataset.labels[places]).to(device)
        scores = (
            _scores(features, is_real, labels, torch.from_numpy(folds).to(device)).cpu().numpy()
        )
        return [row[: w * h].reshape(h, w) for row, (w, h) in zip(scores, grids, strict=True)]

    def __call__(self, found: Found, task: str) -> Attack:
        dataset, private, public = self._dataset, self._private, self._public
        places = np.concatenate([private, public])
        partners = dataset.partners(public, private)
        owners = np.concatenate(
            [private, np.where(np.isin(partners, private), partners, private[0])]
        )
        holes = (
            dataset.holes(place, found, owner) for place, owner in zip(places, owners, strict=True)
        )
        maps = self._maps(places, holes, task)
        peaks = np.array([scores.max() for scores in maps])

        def located(sure: float) -> Found:
            new = {}
            for place, coarse, peak in zip(private.tolist(), maps, peaks, strict=False):
                scores = cv2.resize(coarse, dataset.size(place), interpolation=cv2.INTER_LINEAR)
                low, high = float(np.quantile(coarse, 0.25)), float(scores.max())
                lit, heights = boxes.peaks(
                    scores, boxes.borders(scores, low + _OUTLINE * (high - low))
                )
                least = max(sure - peak + high, low + _ANOTHER * (high - low))
                new[place] = lit[heights > least]
            return new

        return Attack(peaks[: len(private)], peaks[len(private) :], _FALSE_ALARMS, located)
