"""The channel itself: components, moved by what the secret seems to be, into a noisy code."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from unsee.nn.adversarial import Refiner
from unsee.nn.components import Basis, Probe
from unsee.training.channel.representation import Classifier, Examples


class Features(nn.Module):
    """What the code is a linear map of: components, leanings, beliefs, and leanings × components.

    A leaning is how much likelier than usual a value of the secret is. The best channel moves a
    picture in proportion to it.
    """

    spreads: Tensor
    priors: Tensor
    centre: Tensor

    def __init__(self, spreads: Tensor, priors: Tensor, *, aware: bool) -> None:
        super().__init__()
        self.aware, self.count, self.values = aware, len(spreads), len(priors)
        self.crossed = max(self.count // (self.values - 1), 1)
        self.plain = self.count + 2 * (self.values - 1)
        self.width = self.plain + self.crossed * (self.values - 1)
        self.register_buffer("spreads", spreads.clone())
        self.register_buffer("priors", priors.clone())
        self.register_buffer("centre", spreads.new_zeros(self.width))

    def chances(self, beliefs: Tensor, truths: Tensor) -> Tensor:
        return truths if self.aware else (beliefs + self.priors.log()).softmax(1)

    def forward(self, codes: Tensor, beliefs: Tensor, truths: Tensor) -> Tensor:
        standard = codes[:, : self.count] / self.spreads
        leanings = 2 * (self.chances(beliefs, truths) - self.priors)[:, 1:]
        crossed = (leanings[:, :, None] * standard[:, None, : self.crossed]).flatten(1)
        return torch.cat([standard, leanings, beliefs[:, 1:] / 2, crossed], 1) - self.centre

    def of(self, examples: Examples) -> Tensor:
        features: Tensor = self(examples.codes, examples.beliefs, examples.truths)
        return features


class Move(nn.Module):
    """The generator's answer to one critic: each code goes down its slope, by its leaning."""

    def __init__(self, critic: Probe) -> None:
        super().__init__()
        self.critic, self.length = critic, nn.Parameter(torch.zeros(()))


class Generator(nn.Module):
    """The noise that is added to a code is standard normal."""

    sending: Tensor
    """F×K: from features to the code."""
    receiving: Tensor
    """K×K: from the noisy code to components, by least squares."""
    steering: Tensor
    """K×K: from a slope along the components to the least unusual change of the code."""

    def __init__(self, features: Features) -> None:
        super().__init__()
        count, self.features, self.moves = features.count, features, nn.ModuleList()
        for name, rows in (("sending", features.width), ("receiving", count), ("steering", count)):
            self.register_buffer(name, features.spreads.new_zeros(rows, count))

    def way(self, critic: Probe, codes: Tensor, chances: Tensor) -> Tensor:
        """Of a move of length 1."""
        priors = self.features.priors
        leanings = (chances / priors - 1) * priors.min()
        slopes = critic.slopes(codes @ self.receiving, leanings - leanings.mean(1, keepdim=True))
        return -slopes @ self.steering

    def forward(self, components: Tensor, beliefs: Tensor, truths: Tensor) -> Tensor:
        codes: Tensor = self.features(components, beliefs, truths) @ self.sending
        chances = self.features.chances(beliefs, truths)
        for move in self.moves:
            assert isinstance(move, Move)
            codes = codes + move.length * self.way(move.critic, codes, chances)
        return codes

    @torch.no_grad()
    def codes(self, examples: Examples) -> Tensor:
        parts = (
            values.split(512) for values in (examples.codes, examples.beliefs, examples.truths)
        )
        return torch.cat([self(*part) for part in zip(*parts, strict=True)])

    def received(self, codes: Tensor, noise: torch.Generator) -> Tensor:
        """The components of the outputs."""
        return (codes + torch.randn(codes.shape, generator=noise).to(codes)) @ self.receiving


class Encoder(nn.Module):
    """As exported: from pictures on [-1, 1], and the secret if it is aware, to the code."""

    def __init__(self, basis: Basis, classifier: Classifier, generator: Generator) -> None:
        super().__init__()
        self.basis, self.classifier, self.generator = basis, classifier, generator

    def forward(self, pictures: Tensor, secret: Tensor | None = None) -> Tensor:
        shares = pictures / 2 + 0.5
        beliefs = self.classifier(shares)
        truths = beliefs if secret is None else secret
        codes: Tensor = self.generator(self.basis(shares), beliefs, truths)
        return codes


class Decoder(nn.Module):
    """As exported: from the noisy code alone to pictures on [-1, 1].

    They are its least-squares drawing, and whatever a refiner adds to that at its own side.
    """

    drawing: Tensor
    mean: Tensor

    def __init__(self, basis: Basis, generator: Generator, side: int) -> None:
        super().__init__()
        self.register_buffer("drawing", 2 * (generator.receiving @ basis.vectors.flatten(1)).T)
        self.register_buffer("mean", 2 * basis.mean - 1)
        self.side, self.strength, self._grows = side, 1.0, side > basis.mean.shape[-1]
        self.refiner: Refiner | None = None

    def smooth(self, code: Tensor) -> Tensor:
        smooth = functional.linear(code, self.drawing).reshape(-1, *self.mean.shape) + self.mean
        return functional.interpolate(smooth, self.side, mode="bicubic") if self._grows else smooth

    def forward(self, code: Tensor) -> Tensor:
        smooth = self.smooth(code)
        return smooth if self.refiner is None else smooth + self.strength * self.refiner(smooth)
