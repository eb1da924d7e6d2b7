"""Step 4: give DeepLab finer outlines, and teach it small people and crowds."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from recipes.codes.camera import log_uniform
from recipes.street import deeplab, fitting, label, sources, views
from unsee.core.arrays import Array
from unsee.core.pyramid import Pyramid, Window

_SIDE = 225
_FROZEN = 10  # blocks
_SKIPS = {2: 24, 5: 32}  # the blocks at strides of 4 and 8 that the decoder reads, and their widths


def _separable(given: int, made: int) -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(given, made, 1, bias=False), nn.BatchNorm2d(made), nn.ReLU(True)),
        *(nn.Conv2d(made, made, 3, 1, 1, groups=made, bias=False), nn.BatchNorm2d(made)),
        *(nn.Conv2d(made, made, 1, bias=False), nn.BatchNorm2d(made), nn.ReLU(True)),
    )


def _enlarged(features: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(features, like.shape[2:], mode="bilinear", align_corners=True)


class Segmenter(nn.Module):
    """From N×H×W×3 uint8 to the logit of a person at every fourth pixel, from the first."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.body = deeplab.DeepLab(file)
        self.body.blocks[:_FROZEN].requires_grad_(False)
        self.narrowed = nn.Sequential(nn.Conv2d(256, 32, 1, bias=False), nn.BatchNorm2d(32))
        self.decoder = nn.ModuleList([_separable(32 + 32, 48), _separable(48 + 24, 32)])
        self.change = nn.Conv2d(32, 1, 3, padding=1)
        for parameter in self.change.parameters():
            nn.init.zeros_(parameter)

    def forward(self, rgb: Tensor) -> Tensor:
        features, skips = (rgb.float().permute(0, 3, 1, 2) - 128) / 128, []
        for number, block in enumerate(self.body.blocks):
            features = block(features)
            skips += [features] * (number in _SKIPS)
        features = self.body.head(features)
        classes, [person] = self.body.classes(features), deeplab.PERSON
        others = torch.cat([classes[:, :person], classes[:, person + 1 :]], 1)
        rough = classes[:, person, None] - others.logsumexp(1, keepdim=True)
        features = self.narrowed(features)
        for layer, skip in zip(self.decoder, skips[::-1], strict=True):
            features = layer(torch.cat([_enlarged(features, skip), skip], 1))
        return (_enlarged(rough, features) + 3 * self.change(features))[:, 0]


@lru_cache(1024)
def _cut_out(photo: sources.Photo) -> Array:
    """A whole person, 260 pixels high, with their outline as a fourth channel."""
    own = photo.clothes().view(np.uint8) * 255
    x, y, width, height = cv2.boundingRect(own)
    both = np.dstack([photo.rgb(), own])[y : y + height, x : x + width]
    return sources.resized(both, 260 / height)


class _Examples:
    def __init__(self, work: Path, fashion: list[sources.Photo]) -> None:
        self._work, self._fashion = work, [photo for photo in fashion if photo.clothes().any()]

    def _crowded(self, rng: Generator, rgb: Array, people: Array) -> None:
        """Pastes people in, who stand beside and behind one another."""
        height, (x, y) = log_uniform(rng, 35, 190), rng.uniform(-10, 0.7 * _SIDE, 2)
        for _ in range(rng.integers(1, 5)):
            person = _cut_out(self._fashion[rng.integers(len(self._fashion))])
            person = sources.resized(person, height * rng.uniform(0.8, 1.2) / len(person))
            shift = np.array([[1, 0, x + rng.normal(0, 0.4 * height)], [0, 1, y - height / 4]])
            placed = cv2.warpAffine(person, shift, (_SIDE, _SIDE))
            alpha = placed[..., 3:] / np.float32(255)
            light = np.clip(rgb.mean() / 120, 0.4, 1) * rng.uniform(0.6, 1)
            rgb[:] = rgb + (placed[..., :3] * light - rgb) * alpha
            people[placed[..., 3] > 100] = 255

    def __call__(self, rng: Generator, photo: sources.Photo) -> Iterator[fitting.Example]:
        whole, labels = photo.rgb(), label.read(self._work, photo)
        pyramid, boxes = Pyramid(whole), labels.boxes[labels.boxes[:, 4] > 0.85, :4]
        longest = max(whole.shape)
        for _ in range(3 if len(boxes) else 1):
            side = longest * log_uniform(rng, 0.35, 1.1)
            middle = rng.uniform(0.3, 0.7, 2) * whole.shape[1::-1]
            if len(boxes) and rng.random() < 0.7:
                corners = boxes[rng.integers(len(boxes))].reshape(2, 2)
                side = np.ptp(corners, axis=0).max() * log_uniform(rng, 0.8, 4)
                side = np.clip(side, 130, 1.1 * longest)
                middle = corners.mean(axis=0) + rng.uniform(-0.3, 0.3, 2) * side
            window = Window(*middle, side, side, views.tilt(rng, 4))
            rgb, matrix = views.cut(pyramid, window, _SIDE)
            people = views.warped(labels.people, matrix, _SIDE)
            if rng.random() < (0.45 if photo.source in ("cars", "signs") else 0.15):
                self._crowded(rng, rgb, people)
            rgb = views.photographed(rng, rgb, min(rng.uniform(0.5, 2), 1))
            yield views.mirrored(rng, rgb, people[::4, ::4])


def main() -> None:
    args = fitting.start(__doc__, steps=1500, batch=12)
    network = Segmenter(args.data / deeplab.FILE)
    photos = [photo for photo in sources.photos(args.data) if photo.source in label.SOURCES]
    # Its batch norms are folded into its filters, whose sizes therefore differ widely.
    old = [p for p in network.body.parameters() if p.requires_grad]
    groups = [{"params": [p], "lr": 6e-4 * float(p.detach().std())} for p in old]
    new = [p for name, p in network.named_parameters() if not name.startswith("body")]
    optimiser = torch.optim.Adam([*groups, {"params": new, "lr": 3e-3}])

    def loss(rgb: Tensor, people: Tensor) -> Tensor:
        truth = (people == 255).float()
        # A small person counts for more than their area.
        around = functional.avg_pool2d(truth[:, None], 15, 1, 7)[:, 0]
        weight = (people != label.UNSURE) * (1 + truth * (0.5 + 3 * (1 - around)))
        return functional.binary_cross_entropy_with_logits(network(rgb), truth, weight)

    fitting.fit(
        network,
        fitting.stepping(optimiser),
        loss,
        _Examples(args.work, [photo for photo in photos if photo.source == "fashion"]),
        photos,
        args,
        "people",
    )
    example = torch.zeros(1, _SIDE, _SIDE, 3, dtype=torch.uint8)
    fitting.save(network, example, "rgb", {1: "height", 2: "width"}, args.target)


if __name__ == "__main__":
    main()
