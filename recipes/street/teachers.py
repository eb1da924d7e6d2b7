"""Two published networks that label photos: DeepLab gives rough outlines, and DETR gives boxes."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from recipes.street import deeplab
from recipes.street.sources import resized
from unsee.core.arrays import Array

_DETR = "facebook/detr-resnet-50"
PERSON, VEHICLES = [1], [3, 4, 6, 8]
"""DETR's classes."""


@cache
def _deeplab(data: Path) -> deeplab.DeepLab:
    return deeplab.DeepLab(data / deeplab.FILE).to(memory_format=torch.channels_last).eval()


@torch.inference_mode()
def chances(data: Path, rgb: Array, longest: int) -> Array:
    """H×W×3: of a person, a vehicle and an animal, with the picture seen at this size."""
    size = [max(round(side * longest / max(rgb.shape) / 16), 2) * 16 + 1 for side in rgb.shape[:2]]
    seen = cv2.resize(rgb, size[::-1], interpolation=cv2.INTER_AREA)
    logits = _deeplab(data)((torch.from_numpy(seen)[None].permute(0, 3, 1, 2) - 128.0) / 128)
    finer = [side // 4 + 1 for side in size]
    each = functional.interpolate(logits, finer, mode="bilinear", align_corners=True)[0].softmax(0)
    groups = [each[group].sum(0) for group in (deeplab.PERSON, deeplab.VEHICLES, deeplab.ANIMALS)]
    return cv2.resize(torch.stack(groups, 2).numpy(), rgb.shape[1::-1])


@cache
def _detr() -> torch.nn.Module:
    """Its backbone's weights are named for timm, which needs torchvision. They are renamed here."""
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    config = DetrConfig.from_pretrained(_DETR)
    config.backbone_config = ResNetConfig(out_features=["stage4"])
    names = {
        r"model\.conv1": "model.embedder.embedder.convolution",
        r"model\.bn1": "model.embedder.embedder.normalization",
        r"downsample\.0": "shortcut.convolution",
        r"downsample\.1": "shortcut.normalization",
        **{rf"(?<=\d)\.conv{n + 1}": f".layer.{n}.convolution" for n in range(3)},
        **{rf"(?<=\d)\.bn{n + 1}": f".layer.{n}.normalization" for n in range(3)},
        **{rf"model\.layer{n + 1}": f"model.encoder.stages.{n}.layers" for n in range(4)},
    }
    network = DetrForObjectDetection.from_pretrained(_DETR, config=config, key_mapping=names)
    return network.to(memory_format=torch.channels_last).eval()


@torch.inference_mode()
def boxes(rgb: Array, longest: int, *groups: list[int]) -> list[Array]:
    """For each group of classes, N×5: left, top, right, bottom, and a score of at least 0.3."""
    seen = (resized(rgb, longest / max(rgb.shape)) / 255 - (0.485, 0.456, 0.406)) / 0.226
    answer = _detr()(torch.from_numpy(seen).float()[None].permute(0, 3, 1, 2))
    middles, sides = np.split(answer.pred_boxes[0].numpy() * np.tile(rgb.shape[1::-1], 2), 2, 1)
    scores = [answer.logits[0].softmax(1)[:, group].sum(1).numpy() for group in groups]
    corners = np.hstack([middles - sides / 2, middles + sides / 2])
    return [np.column_stack([corners, score])[score >= 0.3] for score in scores]
