"""What is audited: anything that turns pictures into pictures. None of them is told a label."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from unsee.api import Filter, Result
from unsee.arrays import Array
from unsee.cores import mapped
from unsee.errors import UnseeError
from unsee.filters.baselines import Baseline
from unsee.filters.redactor import Redactor
from unsee.media import formats, redaction, values
from unsee.media.picture import Picture

_PIXELS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Given:
    file: bytes
    name: str
    """For messages, and for finding outputs that were made earlier. No filter sees it."""
    is_attackers: bool = False
    """The attacker runs the filter on it, without the owner's key."""


@dataclass(frozen=True)
class Release:
    rgb: Array
    file: bytes = b""
    """Empty if the subject gives pixels alone."""


@dataclass(frozen=True)
class Subject:
    description: str
    release: Callable[[Iterable[Given]], Iterator[Release]]
    """One for each, in order."""
    can_replay: bool = True
    warnings: tuple[str, ...] = ()


Auditable: TypeAlias = Subject | Filter | Callable[[Array], Any]


def pixels(file: bytes) -> Array:
    return formats.read(file).frames[0].canvas.rgb()


def baseline(
    name: str,
    *,
    sigma: float | None = None,
    block: int | None = None,
    epsilon: float | None = None,
    pixels: int | None = None,
    seed: int | None = None,
) -> Subject:
    """A usual way of obscuring whole pictures, to audit beside a filter.

    Args:
        name: "none", "blur", "pixelation", "laplace" or "dp-pixelation".
        sigma: The blur's standard deviation, in pixels.
        block: The side of a pixelation's cells.
        epsilon: The ε of differential privacy.
        pixels: How many changed pixels DP pixelation hides.
        seed: Repeats the noise, which otherwise comes from the operating system.
    """
    chosen = Baseline.of(name, sigma=sigma, block=block, epsilon=epsilon, pixels=pixels)
    return _from_baseline(chosen, seed)


def _from_baseline(chosen: Baseline, seed: int | None) -> Subject:
    def released(numbered: tuple[int, Given]) -> Release:
        number, given = numbered
        content = int.from_bytes(hashlib.sha256(given.file).digest())
        rng = np.random.default_rng(None if seed is None else [abs(seed), number, content])
        return Release(chosen(pixels(given.file), rng))

    warning = "The noise is seeded. Whoever knows the seed can remove it, and no attacker here did."
    return Subject(
        f"the baseline {chosen}",
        lambda givens: mapped(released, enumerate(givens)),
        warnings=(warning,) if chosen.is_random and seed is not None else (),
    )


def _in_batches(pictures: Iterable[Picture]) -> Iterator[list[Picture]]:
    batch, area = [], 0
    for picture in pictures:
        batch.append(picture)
        area += sum(canvas.size[0] * canvas.size[1] for canvas in picture.canvases)
        if area >= _PIXELS_AT_ONCE:
            yield batch
            batch, area = [], 0
    yield batch


def _from_redactor(redactor: Redactor, seed: int) -> Subject:
    """Through real files, as `unsee hide` writes them, but under keys of the audit's own."""
    keyed = [
        replace(redactor, key=hashlib.sha256(f"{seed} {who}".encode()).digest())
        for who in ("owner", "attacker")
    ]

    def covered(given: Given) -> Picture:
        picture = formats.read(given.file)
        redaction.cover(picture, keyed[given.is_attackers], None)
        return picture

    def redrawn(givens: Iterable[Given]) -> Iterator[Picture]:
        for batch in _in_batches(mapped(covered, givens)):
            redaction.redraw(batch, redactor)
            yield from batch

    def written(picture: Picture) -> Release:
        file = formats.write(picture)
        return Release(pixels(file), file)

    parts = [f"the kind {kind}" for kind in redactor.kinds]
    parts += [f"the filter {filter.name}" for filter in redactor.taught]
    parts += [f"the filter {filter.name}" for filter in redactor.whole]
    return Subject(", then ".join(parts), lambda givens: mapped(written, redrawn(givens)))


def _from_function(function: Callable[[Array], Any]) -> Subject:
    def released(given: Given) -> Release:
        result = function(pixels(given.file))
        result = result.picture if isinstance(result, Result) else result
        is_real = isinstance(result, np.ndarray) and result.dtype.kind == "f"
        try:
            if is_real and np.median(result) > 1.5:  # it would be clipped to white, and pass
                raise UnseeError("an array of floats must go from 0 to 1, not to 255")
            rgb = values.read(result).frames[0].canvas.rgb()
        except (UnseeError, TypeError) as error:
            raise UnseeError(f"the function gave no picture for {given.name}: {error}") from error
        return Release(rgb, bytes(result) if isinstance(result, bytes | bytearray) else b"")

    name = getattr(function, "__name__", type(function).__name__)
    return Subject(f"the function {name}", lambda givens: map(released, givens))


def of(subject: Auditable, seed: int = 0) -> Subject:
    if isinstance(subject, Subject):
        return subject
    if isinstance(subject, Filter):
        return _from_redactor(subject._redactor, seed)
    if callable(subject):
        return _from_function(subject)
    raise TypeError(
        "the subject must be a Filter, a function, or what baseline, command or outputs gives,"
        f" not {type(subject).__name__}"
    )
