"""The noise that protects. It comes from the operating system, or from a seed through a hash."""

import hashlib
import os

import numpy as np

from unsee.core.arrays import Array


def normal(count: int, seed: int | None, picture: Array) -> Array:
    """Standard normal numbers. Under a seed, each different picture has a stream of its own."""
    if seed is None:
        data = os.urandom(16 * count)
    else:
        data = hashlib.shake_256(f"unsee {seed} ".encode() + picture.tobytes()).digest(16 * count)
    lengths, turns = (np.frombuffer(data, "<u8").reshape(2, count) + 0.5) / 2**64
    values: Array = np.sqrt(-2 * np.log(lengths)) * np.cos(2 * np.pi * turns)  # Box and Muller
    return values
