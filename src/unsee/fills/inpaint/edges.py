"""Continuing edges and shapes across a hole, with a small network. `recipes/fill` rebuilds it."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from unsee.core import networks
from unsee.core.arrays import Array
from unsee.fills.inpaint import surfaces

INPUT = "window"
SIDE = 64
"""A hole and its surroundings are scaled to this square, whatever their shape."""
COLOURS, ROUGHNESS = np.s_[..., :3], np.s_[..., 3:4]
"""The layers of what the network draws."""
_LEAST_CHANGE = 0.008  # of white; the network's own errors must not mottle a flat surface


def shrunk(colours: Array, detail: Array, known: Array) -> tuple[Array, Array]:
    """SIDE×SIDE×4, colours and roughness, and the share of each cell that is known.

    The colours and the detail are zero where nothing is known.
    """
    shares = surfaces.shrunk(known, (SIDE, SIDE))
    means = [surfaces.shrunk(layer, (SIDE, SIDE)) for layer in (colours, np.abs(detail))]
    seen = np.dstack(means) / np.maximum(shares, 1e-3)
    seen[ROUGHNESS] = 2 * np.sqrt(seen[ROUGHNESS])
    return seen, shares


def window(seen: Array, shares: Array, surface: Array) -> Array:
    """SIDE×SIDE×8, the network's input. It draws what differs from the surface."""
    layers = 2 * (seen[COLOURS] - surface) * shares, 2 * seen[ROUGHNESS] * shares
    return np.dstack([*layers, surface - 0.5, shares - 0.5])


@cache
def _session() -> networks.Session:
    return networks.session(Path(__file__).with_name("edges.onnx").read_bytes())


def continued(seen: Array, shares: Array, surface: Array) -> Array:
    """Like `seen`, with nothing unknown."""
    [[drawn]] = _session().run(None, {INPUT: window(seen, shares, surface)[None]})
    change = np.abs(drawn[COLOURS]).max(axis=2, keepdims=True)
    drawn[COLOURS] = surface + drawn[COLOURS] * (change / _LEAST_CHANGE - 1).clip(0, 1)
    return np.asarray(cv2.blendLinear(seen, drawn.clip(0, 1), shares, 1 - shares))
