"""How far the channel's trainer ends from the exact optimum, on finite sources."""

import numpy as np

from unsee import limits
from unsee.training.channel import finite
from unsee.training.channel.settings import Goal

_THREE = np.array([[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]])
_GRID = np.linspace(-5, 5, 81)
_BELLS = np.exp(-((_GRID - [[-1], [1]]) ** 2) / 2)
_BITS, _OTHERS = (0, 0.1, 0.3, 0.6), (0, 0.1, 0.2, 0.4)


def _squared(values: np.ndarray) -> np.ndarray:
    return (values[:, None] - values) ** 2.0


SOURCES = {
    "Bernoulli 0.2 and 0.8": ([[0.8, 0.2], [0.2, 0.8]], 0.5, 1 - np.eye(2), _BITS),
    "Bernoulli 0.1 and 0.7, prior 0.3": ([[0.9, 0.1], [0.3, 0.7]], 0.3, 1 - np.eye(2), _BITS),
    "Three symbols, Hamming": (_THREE, 0.5, 1 - np.eye(3), _OTHERS),
    "Three symbols, squared": (_THREE, 0.5, _squared(np.arange(3)), _OTHERS),
    "Gaussians on 81 points": (_BELLS / _BELLS.sum(1)[:, None], 0.5, _squared(_GRID), _OTHERS),
}


def main() -> None:
    print("| Source | Channel | ε | Learned TV | D* | Learned distortion | Near enough |")
    print("|---|---|---|---|---|---|---|")
    for name, (distributions, prior, costs, epsilons) in SOURCES.items():
        distributions, priors = np.array(distributions), np.array([1 - prior, prior])
        for aware in (False, True):
            for epsilon in epsilons:
                best = limits.optimum(
                    distributions, priors=priors, costs=costs, epsilon=epsilon, aware=aware
                )
                channel = finite.learned(
                    distributions, priors, costs, Goal(epsilon=epsilon), aware=aware
                )
                distortion, tv = finite.measures(channel, distributions, priors, costs)
                is_near = abs(distortion - best.distortion) <= max(0.05 * best.distortion, 0.01)
                print(
                    f"| {name} | {'aware' if aware else 'blind'} | {epsilon} | {tv:.4f} |"
                    f" {best.distortion:.4f} | {distortion:.4f} |"
                    f" {'yes' if is_near and abs(tv - epsilon) <= 0.02 else 'NO'} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
