"""Turning a trained network into an ONNX graph."""

import copy
import warnings
from io import BytesIO

import torch
from torch import Tensor, nn


def graph(network: nn.Module, example: Tensor, name: str, free: dict[int, str]) -> bytes:
    """`name` is that of the one input, and `free` names its axes that may have any length."""
    written = BytesIO()
    is_elsewhere = next(network.parameters()).device.type != "cpu"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter needs onnxscript
        torch.onnx.export(
            (copy.deepcopy(network).cpu() if is_elsewhere else network).eval(),
            (example,),
            written,  # type: ignore[arg-type]
            input_names=[name],
            dynamic_axes={name: free},
            opset_version=17,
            dynamo=False,
        )
    return written.getvalue()
