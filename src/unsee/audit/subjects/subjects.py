"""What is audited: anything that turns pictures into pictures. Only an aware one gets labels."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from unsee.api import Filter, Result
from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.io.pictures import formats, redaction, values
from unsee.io.pictures.picture import Picture
from unsee.nn.budget import Budget
from unsee.pipeline.redactor import Redactor
from unsee.transforms import redrawing
from unsee.transforms.channel import Channel

_PIXELS_AT_ONCE = 2**18
_Valued: TypeAlias = tuple[Picture, tuple[str | None, bool, int]]
"""A picture, and its `value`, `is_attackers` and `copy`."""


@dataclass(frozen=True)
class Given:
    file: bytes
    name: str
    """For messages, and for finding outputs that were made earlier. No filter sees it."""
    is_attackers: bool = False
    """The attacker runs the filter on it, without the owner's key."""
    value: str | None = None
    """Its secret's, for a subject that is aware."""
    copy: int = 0
    """Counts the releases of one picture, which must not share their noise."""


@dataclass(frozen=True)
class Release:
    rgb: Array
    file: bytes = b""
    """Empty if the subject gives pixels alone."""


class Shortfall(str):
    """A warning that a subject missed its goal. A sweep sets these apart from the others."""


@dataclass(frozen=True)
class Subject:
    description: str
    release: Callable[[Iterable[Given]], Iterator[Release]]
    """One for each, in order."""
    can_replay: bool = True
    warnings: tuple[str, ...] = ()
    is_aware: bool = False
    channel: Channel | None = None
    """The last one, if it has any."""
    is_channel_alone: bool = False
    means: Callable[[Iterable[Given], int], Iterator[Array]] | None = None
    """The mean of so many releases of each, where there is a quicker way than to ask for them."""
    covers: tuple[str, ...] = ()
    """The built-in kinds that it is meant to leave nothing of."""


@dataclass(frozen=True)
class Learner:
    """A subject that is first fitted to the training split."""

    fitted: Callable[[Contents, Budget], Subject]


Auditable: TypeAlias = Subject | Learner | Filter | Callable[[Array], Any]


def pixels(file: bytes) -> Array:
    return formats.read(file).frames[0].canvas.rgb()


def _in_batches(pictures: Iterable[_Valued]) -> Iterator[list[_Valued]]:
    batch, area = [], 0
    for picture, value in pictures:
        batch.append((picture, value))
        area += sum(canvas.size[0] * canvas.size[1] for canvas in picture.canvases)
        if area >= _PIXELS_AT_ONCE:
            yield batch
            batch, area = [], 0
    yield batch


class _Ours:
    """Through real files, as `unsee hide` writes them, but under keys and seeds of the audit's."""

    def __init__(self, redactor: Redactor, seed: int) -> None:
        self._redactor, self._seed = redactor, seed
        self._keyed = [
            redactor.with_key(hashlib.sha256(f"{seed} {who}".encode()).digest())
            if redactor.hides_presence
            else redactor
            for who in ("owner", "attacker")
        ]

    def _noisy(self, redactor: Redactor, value: str | None, whose: bool, copy: int) -> Redactor:
        seed = hash((self._seed, whose, copy)) if redactor.channels else None
        return redactor.with_noise(value, seed)

    def _covered(self, given: Given) -> _Valued:
        picture = formats.read(given.file)
        kind, redactor = (
            (given.value, given.is_attackers, given.copy),
            self._keyed[given.is_attackers],
        )
        redaction.cover(picture, self._noisy(redactor, *kind), None)
        return picture, kind

    def _redrawn(self, givens: Iterable[Given]) -> Iterator[Picture]:
        for batch in _in_batches(mapped(self._covered, givens)):
            for value, whose, copy in {kind for _, kind in batch}:
                pictures = [picture for picture, kind in batch if kind == (value, whose, copy)]
                redaction.redraw(pictures, self._noisy(self._redactor, value, whose, copy))
            yield from (picture for picture, _ in batch)

    def release(self, givens: Iterable[Given]) -> Iterator[Release]:
        def written(picture: Picture) -> Release:
            file = formats.write(picture)
            return Release(pixels(file), file)

        return mapped(written, self._redrawn(givens))

    def means(self, givens: Iterable[Given], count: int) -> Iterator[Array]:
        """For a channel that is the only filter to redraw. Each code is made once."""
        for batch in _in_batches(mapped(self._covered, givens)):
            values, [channel] = [kind[0] for _, kind in batch], self._redactor.channels
            seen = np.array([redrawing.shrunk(p.canvases[0].rgb(), channel.size) for p, _ in batch])
            totals = np.zeros((len(seen), channel.drawn_size, channel.drawn_size, 3), np.uint16)
            for value in set(values):
                [told] = self._redactor.with_noise(value, None).channels
                own = seen[rows := [other == value for other in values]]
                codes, seeds = told.codes(own), [hash((self._seed, n)) for n in range(count)]
                drawn = [replace(told, seed=seed).drawn(own, codes) for seed in seeds]
                totals[rows] = np.sum(drawn, 0, np.uint16)
            yield from ((totals + count // 2) // count).astype(np.uint8)


def ours(redactor: Redactor, seed: int) -> Subject:
    runs, channels = _Ours(redactor, seed), redactor.channels
    parts = [f"the kind {kind.name}" for kind in redactor.kinds]
    parts += ["the given patterns"] * bool(redactor.words)
    parts += [f"the filter {filter.name}" for filter in redactor.finders]
    parts += [f"the filter {filter.name}" for filter in redactor.transforms]
    return Subject(
        ", then ".join(parts),
        runs.release,
        is_aware=any(channel.is_aware for channel in channels),
        channel=channels[-1] if channels else None,
        is_channel_alone=len(parts) == len(channels) == 1,
        means=runs.means if len(channels) == 1 and redactor.transforms == channels else None,
        covers=() if redactor.spared or redactor.excluded else tuple(redactor.names),
    )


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


def check_secret(subject: Subject, column: str | None) -> None:
    """An aware channel must be told its own secret, and never another label that is audited."""
    own = subject.channel.training.get("secret") if subject.is_aware and subject.channel else None
    if own and column and own != column:
        raise UnseeError(f"{subject.description} is aware of {own!r}, so audit it on that column")


def proved_bound(subject: Subject, column: str | None) -> float | None:
    """A certificate is for one secret, and for pictures that nothing else has changed."""
    channel = subject.channel if subject.is_channel_alone else None
    return channel.tv_proved_bound if channel and channel.training.get("secret") == column else None


def of(subject: Auditable, seed: int = 0) -> Subject | Learner:
    if isinstance(subject, Subject | Learner):
        return subject
    if isinstance(subject, Filter):
        return ours(subject._redactor, seed)
    if callable(subject):
        return _from_function(subject)
    raise TypeError(
        "the subject must be a Filter, a function, or what baseline, command or outputs gives,"
        f" not {type(subject).__name__}"
    )
