"""Turning a trained network into an ONNX graph."""

import copy
import warnings
from io import BytesIO

import torch
from torch import Tensor, nn


def graph(
    network: nn.Module, example: Tensor, name: str, free: dict[int, str], **others: Tensor
) -> bytes:
    """`name` is that of the first input, and `free` names the axes that may have any length.

    `others` are examples of further inputs.
    """
    written, inputs = BytesIO(), {name: example, **others}
    is_elsewhere = any(part.device.type != "cpu" for part in network.state_dict().values())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter needs onnxscript
        warnings.filterwarnings("ignore", "Constant folding")
        torch.onnx.export(
            (copy.deepcopy(network).cpu() if is_elsewhere else network).eval(),
            tuple(inputs.values()),
            written,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes=dict.fromkeys(inputs, free),
            opset_version=17,
            dynamo=False,
        )
    return written.getvalue()
