"""The public functions. Each checks its settings first, and only then loads PyTorch."""

import math
import os
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsee.core import extras, seeds
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress, silent
from unsee.data import rows
from unsee.data.picture_set import PathLike, Pictures, PictureSet
from unsee.training.autoencoder import settings as autoencoders
from unsee.training.channel import settings as channels
from unsee.training.region import settings as regions
from unsee.training.results import MissedGoalError, SweepPoint, TrainedFilter, trained
from unsee.training.sweeps import plan

if TYPE_CHECKING:
    from unsee.nn.budget import Budget


def _plain(kind: type[float], **given: Any) -> dict[str, Any]:
    """As the command would parse them, since files record them: 1 as 1.0, and none as NumPy's."""
    for name, value in given.items():
        if value is not None and not isinstance(value, Integral if kind is int else Real):
            raise UnseeError(f"{name} must be a {'whole ' * (kind is int)}number, not {value!r}")
    return {name: None if value is None else kind(value) for name, value in given.items()}


def _listed(given: Any, kind: type = str) -> list[Any] | None:
    several = [given] if isinstance(given, str | Real) else given
    return None if given is None else [kind(one) for one in several]


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)


@contextmanager
def _started(
    pictures: PictureSet,
    minutes: float | None,
    seed: int,
    device: str | None,
    progress: Progress,
    purpose: str = "training",
) -> Iterator["Budget"]:
    if not isinstance(pictures, PictureSet):
        kind = type(pictures).__name__
        raise TypeError(f"pictures must be a PictureSet, not {kind}; see PictureSet.from_arrays")
    if _plain(float, minutes=minutes)["minutes"] is not None and not 0 < (minutes or 0) < math.inf:
        raise UnseeError(f"the minutes must be above 0, not {minutes:g}")
    seeds.check(seed := _plain(int, seed=seed)["seed"] or 0)
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    extras.check_train(purpose)
    from unsee.nn import devices
    from unsee.nn.budget import Budget

    with devices.explained():
        yield Budget(deadline, seed, devices.chosen(device), progress)


def _checked(filter: TrainedFilter, pictures: PictureSet, strict: bool) -> TrainedFilter:
    if strict:
        if filter.reached_goal is False:
            raise MissedGoalError(filter)
        for warning in (*pictures.warnings, *filter.warnings):
            warnings.warn(warning, stacklevel=3)
    return filter


def train_region(
    pictures: PictureSet,
    *,
    examples: PathLike | Pictures | None = None,
    hide_presence: bool = False,
    kinds: str | Iterable[str] | None = None,
    backbone: PathLike | None = None,
    minutes: float | None = None,
    checkpoint: PathLike | None = None,
    strict: bool = True,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> TrainedFilter:
    """Train a filter that finds a secret and covers it. It needs no boxes, only the labels.

    Args:
        pictures: With and without the secret. With `examples`, a set from `PictureSet.from_public`.
        examples: Up to 100 cut-outs of the secret, in a folder or as arrays or Pillow images. They
            are pasted into the pictures, and may have an alpha channel.
        hide_presence: Whether the filter puts decoy regions in pictures without the secret.
        kinds: "codes" finds the secrets with the built-in detector, so that only the decoys are
            learned. It goes with `hide_presence`.
        backbone: A DINOv2 on Hugging Face or in a folder, or "none". By default, photos get
            "facebook/dinov2-small", and pictures of up to 64 pixels a side get none.
        minutes: Shortens the training to end in about this time.
        checkpoint: A file to save the progress in, and to resume from. `save` deletes it.
        strict: Whether a missed goal is an error, and other warnings are issued as Python's. With
            False, look at the filter's `reached_goal` and `warnings` yourself.
        seed: For the random numbers.
        device: "cpu" or "cuda". The default is a CUDA GPU if there is one.
        progress: Called with what is being done, and the share of it that is done.

    Returns:
        The filter, which has been evaluated on held-out pictures.

    Raises:
        MissedGoalError: It learned nothing that tells the private pictures from the public ones.
        UnseeError: There are too few pictures, a setting is wrong, or the extra is missing.
    """
    if examples is not None and backbone:
        raise UnseeError("examples need no backbone")
    name = None if backbone is None else os.fspath(backbone)
    name = "none" if name and name.strip().lower() == "none" else name
    settings = regions.Settings(hides_presence=bool(hide_presence), backbone=name)
    has_examples = examples is not None
    kind = None if kinds is None else regions.kind_named(kinds, settings, has_examples=has_examples)
    given = Path(examples) if isinstance(examples, str | os.PathLike) else examples
    with _started(pictures, minutes, seed, device, progress) as budget:
        from unsee.training.region import built_in, cutouts, trainer

        cut, contents = [] if given is None else cutouts.read(given), pictures._contents
        if cut and contents.labels.any():
            raise UnseeError("examples go with public pictures alone; see PictureSet.from_public")
        if isinstance(given, Path) and contents.folder:
            rows.check_apart(given, contents.folder, "examples")
        if kind:
            file, result = built_in.train(contents, kind, budget)
        else:
            file, result = trainer.train(
                contents, settings, cut, checkpoint=_path(checkpoint), budget=budget
            )
    filter = trained(file, _path(checkpoint), result.has_learned, result.sheet, result.unsure)
    return _checked(filter, pictures, strict)


def train_channel(
    pictures: PictureSet,
    *,
    epsilon: float | None = None,
    max_mse: float | None = None,
    privacy_weight: float | None = None,
    prove: float | None = None,
    aware: bool = False,
    on: str | None = None,
    utility: str = "likeness",
    size: int | None = None,
    minutes: float | None = None,
    checkpoint: PathLike | None = None,
    strict: bool = True,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> TrainedFilter:
    """Train a randomised channel, which redraws a picture without an attribute such as a smile.

    Give exactly one of `epsilon`, `max_mse`, `privacy_weight` and `prove`.

    Args:
        pictures: Labelled with the attribute, which may have up to ten values.
        epsilon: The total variation to aim for. An attacker is then right (1 + ε) / 2 of the time.
        max_mse: The mean squared error to spend, for samples from 0 to 1, such as 0.01.
        privacy_weight: λ, the weight of the total variation against the distortion.
        prove: A total variation to prove, with 95% confidence, against every attacker. Pictures of
            one person must share a group. The result is in `record["certificate"]`.
        aware: Whether the filter is told each picture's own value, as `secret_value`.
        on: "faces" trains on the main face of each picture. The filter then redraws every face that
            it finds, and leaves the rest. By default it redraws whole pictures.
        utility: The distortion: "likeness", "l2", "l1", "perceptual", "useful", or a function of
            your own as "file.py:function" or "module:function".
        size: The side that it works at, from 8 to 128. The default is the pictures' own, up to 64.
        minutes: Shortens the training to about this time. The last measurement is never shortened.
        checkpoint: A file to save the progress in, and to resume from. `save` deletes it.
        strict: Whether a missed goal is an error, and other warnings are issued as Python's. With
            False, look at the filter's `reached_goal` and `warnings` yourself.
        seed: For the random numbers of training. The filter's own noise is not seeded by it.
        device: "cpu" or "cuda". The default is a CUDA GPU if there is one.
        progress: Called with what is being done, and the share of it that is done.

    Returns:
        The filter. Its `record["leak"]` says how fresh attackers did. Keeping to `max_mse` does not
        mean that the leak is small.

    Raises:
        MissedGoalError: It missed the ε, the bound or the MSE, or no attacker could tell the
            attribute even in unfiltered pictures.
        UnseeError: There are too few pictures, a setting is wrong, or the extra is missing.
    """
    goal = channels.Goal(
        **_plain(float, epsilon=epsilon, max_mse=max_mse, weight=privacy_weight, prove=prove)
    )
    settings = channels.Settings(
        goal=goal,
        aware=bool(aware),
        on_faces=channels.is_on_faces(on),
        utility=channels.utility_named(utility),
    )
    channels.check_size(size := _plain(int, size=size)["size"])
    with _started(pictures, minutes, seed, device, progress) as budget:
        from unsee.training.channel import trainer

        file = trainer.train(pictures._contents, settings, size, _path(checkpoint), budget)
    filter = trained(file, _path(checkpoint), not file.settings["warnings"])
    return _checked(filter, pictures, strict)


def train_autoencoder(
    pictures: PictureSet,
    *,
    preset: str = "cpu",
    size: int | None = None,
    width: float | None = None,
    privacy_weight: float | None = None,
    loss: str | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    checkpoint: PathLike | None = None,
    strict: bool = True,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> TrainedFilter:
    """Train the obfuscator of Raval et al., which redraws the whole picture.

    Args:
        pictures: With and without the secret.
        preset: The values of the settings that are not given: "cpu", or "paper" for the paper's.
        size: The side of the square that pictures are scaled to, a multiple of 16.
        width: Multiplies the paper's counts of filters.
        privacy_weight: λ, the weight of privacy against the L1 distance, from 0 to 1.
        loss: The attacker's: "log", or "linear" as the paper prints it.
        learning_rate: Adam's.
        batch_size: The number of pictures in a step.
        epochs: Passes over the pictures. With the preset "cpu", `minutes` alone lifts the limit.
        minutes: Ends the training after about this time.
        checkpoint: A file to save the progress in, and to resume from. `save` deletes it, unless
            the time ran out before the last epoch.
        strict: Whether to issue a Python warning that the leak has not been measured, and any
            warnings about the pictures.
        seed: For the random numbers.
        device: "cpu" or "cuda". The default is a CUDA GPU if there is one.
        progress: Called with what is being done, and the share of it that is done.

    Returns:
        The filter. Only an audit can tell whether it hides anything, so `reached_goal` is None.

    Raises:
        UnseeError: There are too few pictures, a setting is wrong, the training diverged, or the
            extra is missing.
    """
    epochs = 10**9 if minutes and epochs is None and preset != "paper" else epochs
    settings = autoencoders.chosen(
        preset,
        loss=loss,
        **_plain(int, size=size, batch_size=batch_size, epochs=epochs, seed=seed),
        **_plain(float, width=width, privacy_weight=privacy_weight, learning_rate=learning_rate),
    )
    with _started(pictures, minutes, seed, device, progress) as budget:
        from unsee.training.autoencoder import trainer

        trainer.check_size(settings)
        file = trainer.train(pictures._contents, settings, _path(checkpoint), budget)
    if strict:
        warnings.warn("An autoencoder's leak is not measured in training; audit it.", stacklevel=2)
    filter = trained(file, _path(checkpoint) if file.training["is_finished"] else None, None)
    return _checked(filter, pictures, strict)


def sweep(
    pictures: PictureSet,
    *,
    folder: PathLike,
    methods: Iterable[str] | None = None,
    max_mses: Iterable[float] | None = None,
    epsilons: Iterable[float] | None = None,
    prove: Iterable[float] | None = None,
    utilities: Iterable[str] | None = None,
    privacy_weights: Iterable[float] | None = None,
    command: str | None = None,
    strengths: Iterable[str | float] | None = None,
    size: int | None = None,
    show_originals: bool = False,
    minutes: float | None = None,
    strict: bool = True,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> tuple[SweepPoint, ...]:
    """Train and audit filters along a range of budgets, and draw privacy against distortion.

    Args:
        pictures: Labelled with the secret.
        folder: For `index.html`, `table.csv`, the plot, the filters and their audits. Points that
            it holds already are not done again.
        methods: "channel", "aware-channel", "autoencoder", or names that `unsee.audit.baseline`
            takes. The default is a channel and three baselines, or none beside `command`.
        max_mses: Budgets for channels and baselines. The default is 0.005, 0.01 and 0.02.
        epsilons: Budgets of total variation, for channels.
        prove: Bounds on the total variation to prove, for channels.
        utilities: Distortions for channels, as `train_channel` takes them.
        privacy_weights: Values of λ for the autoencoder. The default is 0.02, 0.08 and 0.3.
        command: A program that filters a folder, such as "tool {in} {out} {strength}".
        strengths: The values to put in the command.
        size: The side that the trained filters work at.
        show_originals: Whether the page gets a strip of originals, with their secrets.
        minutes: Shortens each filter's training to about this time.
        strict: Whether a failed point is an error once the others are done, and warnings are issued
            as Python's. With False, look at each point's `failure` and `warnings` yourself.
        seed: For the random numbers.
        device: "cpu" or "cuda". The default is a CUDA GPU if there is one.
        progress: Called with what is being done, and the share of it that is done.

    Returns:
        Each method at each of its settings, in order.

    Raises:
        UnseeError: A point failed, the folder holds other things, there are too few pictures, a
            setting is wrong, or the extra is missing.
    """
    named = [channels.utility_named(name) for name in _listed(utilities) or ()]
    points = plan.points(
        methods=_listed(methods),
        mses=_listed(max_mses, float),
        epsilons=_listed(epsilons, float),
        bounds=_listed(prove, float),
        lambdas=_listed(privacy_weights, float),
        utilities=named,
        command=command,
        strengths=_listed(strengths),
    )
    channels.check_size(size := _plain(int, size=size)["size"])
    with _started(pictures, minutes, seed, device, progress, "a sweep") as budget:
        from unsee.training.sweeps import runner

        conditions = runner.Conditions(
            size=size, **_plain(float, minutes=minutes), seed=budget.seed, device=budget.device
        )
        results = runner.run(pictures, points, Path(folder), conditions, show_originals, progress)
    if strict:
        if failed := [f"{point.name}: {point.failure}" for point in results if point.failure]:
            raise UnseeError(f"points of the sweep in {folder} failed: {'; '.join(failed)}")
        notes = (f"{point.name}: {warning}" for point in results for warning in point.warnings)
        for warning in (*pictures.warnings, *notes):
            warnings.warn(warning, stacklevel=2)
    return results
