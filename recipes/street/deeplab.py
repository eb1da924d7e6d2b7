"""DeepLabv3 on MobileNetV2 (Chen et al., 2017), from the 8-bit file that Google publishes.

It reads colours as (value - 128) / 128. A side of 16n + 1 pixels gives n + 1 cells.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tflite
import torch
from torch import Tensor, nn
from torch.nn import functional

FILE = "deeplabv3_mnv2_pascal_quant.tflite"
PERSON, VEHICLES, ANIMALS = [15], [6, 7, 14], [3, 8, 10, 12, 13, 17]


def _convolutions(file: Path) -> Iterator[nn.Conv2d]:
    model = tflite.Model.GetRootAsModel(file.read_bytes())
    graph = model.Subgraphs(0)

    def real(index: int, dtype: type) -> Tensor:
        tensor = graph.Tensors(index)
        stored = model.Buffers(tensor.Buffer()).DataAsNumpy().view(dtype).astype(np.float32)
        values = (stored - tensor.Quantization().ZeroPoint(0)) * tensor.Quantization().Scale(0)
        return torch.from_numpy(values.reshape(tensor.ShapeAsNumpy()))

    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        name = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        if name.endswith("CONV_2D"):
            is_depthwise = name.startswith("DEPTHWISE")
            options = (tflite.DepthwiseConv2DOptions if is_depthwise else tflite.Conv2DOptions)()
            options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
            weight = real(operator.Inputs(1), np.uint8)
            weight = weight.permute((3, 0, 1, 2) if is_depthwise else (0, 3, 1, 2))
            (made, given, size, _), dilation = weight.shape, options.DilationHFactor()
            groups, padding = made if is_depthwise else 1, size // 2 * dilation
            layer = nn.Conv2d(
                given * groups, made, size, options.StrideH(), padding, dilation, groups
            )
            layer.load_state_dict({"weight": weight, "bias": real(operator.Inputs(2), np.int32)})
            yield layer


class _Block(nn.Sequential):
    def __init__(self, first: nn.Conv2d, depthwise: nn.Conv2d, last: nn.Conv2d) -> None:
        super().__init__(first, nn.ReLU6(True), depthwise, nn.ReLU6(True), last)
        self._is_residual = first.in_channels == last.out_channels and depthwise.stride[0] == 1

    def forward(self, features: Tensor) -> Tensor:
        changed = super().forward(features)
        return features + changed if self._is_residual else changed


class DeepLab(nn.Module):
    def __init__(self, file: Path) -> None:
        super().__init__()
        *body, self.local, self.overall, self.mixed, self.classes = _convolutions(file)
        self.blocks = nn.Sequential(*(_Block(*body[n : n + 3]) for n in range(0, len(body), 3)))

    def head(self, features: Tensor) -> Tensor:
        """From the last block's features to those that the classes are read from."""
        local = functional.relu(self.local(features))
        overall = functional.relu(self.overall(features.mean((2, 3), keepdim=True)))
        of_all, of_cell = self.mixed.weight.chunk(2, dim=1)
        mixed = functional.conv2d(local, of_cell, self.mixed.bias)
        return functional.relu(mixed + functional.conv2d(overall, of_all))

    def forward(self, pictures: Tensor) -> Tensor:
        return self.classes(self.head(self.blocks(pictures)))
