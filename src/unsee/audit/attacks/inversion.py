"""Learning to turn whole outputs back into their originals, for an attacker to look at."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from unsee.core.arrays import Array
from unsee.data.store import Store
from unsee.nn import classifiers, devices
from unsee.nn.architectures import UNet
from unsee.nn.classifiers import Split
from unsee.nn.fitting import Effort, fit
from unsee.transforms import redrawing

_WIDTHS = (24, 48, 64)


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.change = UNet(3, 3, _WIDTHS)

    def forward(self, pictures: Tensor) -> Tensor:
        height, width = pictures.shape[2:]
        padded = functional.pad(pictures, (0, -width % 8, 0, -height % 8))
        changed: Tensor = pictures + self.change(padded)[..., :height, :width]
        return changed


def restored(outputs: Store, originals: Store, split: Split, effort: Effort) -> Iterator[Array]:
    """Every output, restored. Squared error makes it put back a secret as far as one is likely."""
    rng, (size, steps) = np.random.default_rng(effort.seed), classifiers.schedule(outputs, split)
    with devices.seeded(effort.seed):
        network = _Network()

    def losses() -> Iterator[Tensor]:
        for places in classifiers.batches(split, size, rng):
            seen, true = (
                devices.tensor(s.batch(places), effort.device) for s in (outputs, originals)
            )
            yield functional.mse_loss(network(seen), functional.interpolate(true, seen.shape[2:]))

    fit(network, losses(), steps, effort)
    for batch in classifiers.answers(network, outputs, np.arange(len(outputs))):
        yield from redrawing.levels(batch)
