"""MobileNetV4-Conv-Small (Qin et al., 2024) with timm's ImageNet weights, and heads for it."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from unsee.nn.layers import convolution

_Weights = dict[str, Tensor]


def _layer(
    weights: _Weights, filters: str, norm: str, stride: int = 1, is_linear: bool = False
) -> nn.Sequential:
    made, given, size, _ = weights[f"{filters}.weight"].shape
    groups = made if given == 1 else 1
    first = nn.Conv2d(given * groups, made, size, stride, size // 2, groups=groups, bias=False)
    second = nn.BatchNorm2d(made)
    for module, name in ((first, filters), (second, norm)):
        module.load_state_dict({key: weights[f"{name}.{key}"] for key in module.state_dict()})
    return nn.Sequential(first, second, *([] if is_linear else [nn.ReLU(inplace=True)]))


class _Bottleneck(nn.Module):
    def __init__(self, weights: _Weights, name: str, stride: int) -> None:
        super().__init__()
        self._is_residual, self.branch = stride == 1, nn.Sequential()
        for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj"):
            if f"{name}.{part}.conv.weight" in weights:
                names = f"{name}.{part}.conv", f"{name}.{part}.bn"
                step = stride if part == "dw_mid" else 1
                self.branch.append(_layer(weights, *names, step, part in ("dw_start", "pw_proj")))

    def forward(self, features: Tensor) -> Tensor:
        changed = self.branch(features)
        return features + changed if self._is_residual else changed


def _stages() -> list[nn.Sequential]:
    """They give 32, 64, 96 and 128 channels, at strides of 4, 8, 16 and 32."""
    model = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
    weights = load_file(hf_hub_download(model, "model.safetensors"))

    def plain(stage: int) -> list[nn.Module]:
        names = [f"blocks.{stage}.{n}" for n in range(2)]
        return [
            _layer(weights, f"{name}.conv", f"{name}.bn1", 2 - n) for n, name in enumerate(names)
        ]

    def bottlenecks(stage: int) -> list[nn.Module]:
        return [_Bottleneck(weights, f"blocks.{stage}.{n}", 1 if n else 2) for n in range(6)]

    stem = _layer(weights, "conv_stem", "bn1", 2)
    parts = [stem, *plain(0)], plain(1), bottlenecks(2), bottlenecks(3)
    return [nn.Sequential(*part) for part in parts]


class Verifier(nn.Module):
    """From N×S×S×3 uint8 to the logit that the thing is in the middle of each window."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(_stages())
        self.verdict = nn.Sequential(
            convolution(128, 96), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(96, 1)
        )

    def features(self, rgb: Tensor) -> list[Tensor]:
        found = [(rgb.float().permute(0, 3, 1, 2) - 115) / 58]
        for stage in self.stages:
            found.append(stage(found[-1]))
        return found[1:]

    def forward(self, rgb: Tensor) -> Tensor:
        return self.verdict(self.features(rgb)[-1])[:, 0]


class OutliningVerifier(Verifier):
    """It also marks every such thing in the window, at half size."""

    def __init__(self) -> None:
        super().__init__()
        self.sideways = nn.ModuleList(nn.Conv2d(given, 32, 1) for given in (32, 64, 96, 128))
        self.smoothing = nn.ModuleList(convolution(32, 32) for _ in range(2))
        self.marks = nn.Sequential(convolution(32, 16), nn.Conv2d(16, 4, 1), nn.PixelShuffle(2))

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(rgb)
        *finer, merged = (layer(one) for layer, one in zip(self.sideways, features, strict=True))
        for layer in (*self.smoothing, self.marks):
            merged = layer(finer.pop() + functional.interpolate(merged, scale_factor=2))
        return self.verdict(features[-1])[:, 0], merged[:, 0]


def optimiser(network: Verifier) -> torch.optim.Optimizer:
    new = [p for name, p in network.named_parameters() if not name.startswith("stages")]
    groups = [{"params": network.stages.parameters(), "lr": 8e-4}, {"params": new, "lr": 3e-3}]
    return torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
