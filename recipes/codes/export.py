"""Step 5: write the trained networks as ONNX."""

import argparse
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from recipes.codes import fitting
from recipes.codes.networks import Proposer, Verifier


class _Chances(nn.Module):
    """The proposer with its logits turned into chances."""

    def __init__(self, proposer: Proposer) -> None:
        super().__init__()
        self.proposer = proposer

    def forward(self, grey: Tensor) -> Tensor:
        return self.proposer(grey).sigmoid()


def export(checkpoint: Path, target: Path) -> Path:
    """Write `proposer.pt` or `verifier.pt` into the folder `target`."""
    network = Proposer() if checkpoint.stem == "proposer" else Verifier()
    fitting.restore(network, checkpoint)
    path = target / f"{checkpoint.stem}.onnx"
    is_proposer = isinstance(network, Proposer)
    torch.onnx.export(
        (_Chances(network) if is_proposer else network).eval(),
        (torch.zeros(1, 1, 96, 96),),
        path,
        input_names=["grey"],
        dynamic_axes={"grey": {2: "height", 3: "width"}} if is_proposer else None,
        opset_version=17,
        dynamo=False,
    )
    onnx.checker.check_model(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("target", type=Path, help="src/unsee/detectors/codes, to ship them")
    args = parser.parse_args()
    for name in ("proposer.pt", "verifier.pt"):
        print(export(args.work / name, args.target))


if __name__ == "__main__":
    main()
