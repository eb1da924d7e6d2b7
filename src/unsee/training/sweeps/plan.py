"""The points of a sweep: which method, at which setting."""

from collections.abc import Sequence
from dataclasses import dataclass

from unsee.core.errors import UnseeError
from unsee.training.autoencoder import settings as autoencoders
from unsee.training.channel.settings import Goal
from unsee.transforms import baselines

MARKER = "sweep.json"
"""The file that marks a folder as a sweep's."""
CHANNELS = ("channel", "aware-channel")
USUAL_METHODS = ("channel", "local-dp", "detect-and-perturb", "leace")
USUAL_MSES = (0.005, 0.01, 0.02)
USUAL_LAMBDAS = (0.02, 0.08, 0.3)


@dataclass(frozen=True)
class Point:
    """A hash of its repr names its files, so other fields or names would orphan those."""

    method: str
    setting: str = ""
    """"MSE", "ε", "proved", "λ" or "strength"."""
    value: float | str = ""
    utility: str = ""
    command: str = ""

    @property
    def curve(self) -> str:
        return self.method + (f", {self.utility}" if self.utility not in ("", "likeness") else "")

    @property
    def asked(self) -> str:
        return f"{self.setting} {self.value}".strip()

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.curve, self.asked)))

    @property
    def goal(self) -> Goal:
        name = {"ε": "epsilon", "proved": "prove"}.get(self.setting, "max_mse")
        return Goal(**{name: float(self.value)})


def _method(name: str) -> str:
    key = "-".join(name.lower().replace("_", " ").split())
    if key in (*CHANNELS, "autoencoder", "local-dp"):
        return key
    try:
        return baselines.spelled(key)
    except UnseeError as error:
        raise UnseeError(f"{error}; and ours are: {', '.join(CHANNELS)}, autoencoder") from None


def points(
    *,
    methods: Sequence[str] | None,
    mses: Sequence[float] | None,
    epsilons: Sequence[float] | None,
    bounds: Sequence[float] | None,
    lambdas: Sequence[float] | None,
    utilities: Sequence[str] | None,
    command: str | None,
    strengths: Sequence[str] | None,
) -> list[Point]:
    """Check the settings as a person gave them."""
    names = [_method(name) for name in methods or (() if command else USUAL_METHODS)]
    if (command is None) != (strengths is None) or "{strength}" not in (command or "{strength}"):
        raise UnseeError("--command and --strengths go together, and the command needs {strength}")
    if (epsilons or bounds or utilities) and not set(names) & set(CHANNELS):
        raise UnseeError("--epsilon, --prove and --utility go with a channel among --methods")
    if lambdas and "autoencoder" not in names:
        raise UnseeError("--lambda goes with autoencoder among --methods")
    if mses and not set(names) - {"autoencoder", "none"}:
        raise UnseeError("--max-mse goes with a channel or a baseline among --methods")
    goals = [("MSE", mse) for mse in mses or (() if epsilons or bounds else USUAL_MSES)]
    goals += [("ε", epsilon) for epsilon in epsilons or ()]
    goals += [("proved", bound) for bound in bounds or ()]
    for setting, value in goals:
        Point("", setting, value).goal  # noqa: B018 (making one checks it)
    found = []
    for name in names:
        if name in CHANNELS:
            found += [Point(name, *goal, u) for u in utilities or ["likeness"] for goal in goals]
        elif name == "autoencoder":
            chosen = (autoencoders.Settings(privacy_weight=w) for w in lambdas or USUAL_LAMBDAS)
            found += [Point(name, "λ", settings.privacy_weight) for settings in chosen]
        elif name == "none":
            found.append(Point(name))
        else:
            found += [Point(name, "MSE", mse) for mse in mses or USUAL_MSES]
    found += [
        Point("command", "strength", value, command=command or "") for value in strengths or ()
    ]
    return list(dict.fromkeys(found))
