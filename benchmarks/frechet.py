"""The Fréchet distance between two sets of pictures, in DINOv2's features (Stein et al., 2023)."""

from functools import cache

import numpy as np
import torch
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.nn import devices
from unsee.training.region import backbone
from unsee.training.region.settings import BACKBONE

COUNT = 1000
"""Of pictures in a set. Fewer make every distance larger."""
_SIDE = 112  # more would show no more of a 64×64 picture, at four times the cost
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def _model() -> torch.nn.Module:
    return backbone.loaded(BACKBONE).float().to(devices.chosen(None))


def features(pictures: Array) -> Array:
    """For N×H×W×3 uint8."""
    found, standard = [], torch.from_numpy(((pictures / 255 - _MEAN) / _SPREAD).astype(np.float32))
    for batch in standard.permute(0, 3, 1, 2).split(16):
        large = functional.interpolate(batch.to(devices.chosen(None)), _SIDE, mode="bicubic")
        found.append(_model()(large).pooler_output.cpu().numpy())
    return np.concatenate(found)


def distance(one: Array, other: Array) -> float:
    first, second = np.cov(one.T), np.cov(other.T)
    shared = np.sqrt(np.linalg.eigvals(first @ second).real.clip(0)).sum()
    apart = np.square(one.mean(0) - other.mean(0)).sum()
    return float(apart + first.trace() + second.trace() - 2 * shared)
