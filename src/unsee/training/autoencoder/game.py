"""The game of Raval et al. (2017), section 2: an obfuscator against an attacker."""

import torch
from torch import Tensor
from torch.nn import functional

from unsee.nn import devices
from unsee.training.autoencoder import networks
from unsee.training.autoencoder.settings import Settings

_BETAS = (0.5, 0.999)  # DCGAN's, which the paper follows; it states none of its own


def attacker_loss(logits: Tensor, labels: Tensor, weights: Tensor, loss: str) -> Tensor:
    """Two of the terms of objective (1), negated. The weights make each class's sum a mean."""
    right = logits * (2 * labels - 1)  # its sigmoid is A for a private picture, else 1 - A
    gains = functional.logsigmoid(right) if loss == "log" else right.sigmoid()
    return -(weights * gains).mean()


def obfuscator_loss(logits: Tensor, distance: Tensor, privacy_weight: float) -> Tensor:
    """Objective (2)."""
    return privacy_weight * logits.sigmoid().mean() + (1 - privacy_weight) * distance


class Game:
    def __init__(self, settings: Settings, private_share: float, device: torch.device) -> None:
        self._settings = settings
        self._weights = 1 / torch.tensor([1 - private_share, private_share], device=device)
        with devices.seeded(settings.seed):
            self.obfuscator = networks.obfuscator(settings.size, settings.width).to(device)
            self.attacker = networks.attacker(settings.size, settings.width).to(device)
        self.optimisers = [
            torch.optim.Adam(network.parameters(), settings.learning_rate, _BETAS, fused=True)
            for network in (self.obfuscator, self.attacker)
        ]

    def play(self, pictures: Tensor, labels: Tensor) -> Tensor:
        """Update the attacker, and then the obfuscator. Give the former's accuracy, and the L1."""
        for_obfuscator, for_attacker = self.optimisers
        outputs, weights = self.obfuscator(pictures), self._weights[labels]

        both = self.attacker(torch.cat([pictures, outputs.detach()])).chunk(2)
        terms = [attacker_loss(logits, labels, weights, self._settings.loss) for logits in both]
        for_attacker.zero_grad()
        torch.autograd.backward(terms)
        for_attacker.step()

        logits, distance = self.attacker(outputs), (outputs - pictures).abs().mean()
        loss = obfuscator_loss(logits, distance, self._settings.privacy_weight)
        for_obfuscator.zero_grad()
        torch.autograd.backward([loss], inputs=list(self.obfuscator.parameters()))
        for_obfuscator.step()

        accuracy = (weights * ((both[1] > 0) == labels)).sum() / weights.sum()
        return torch.stack([accuracy, distance.detach()])
