"""Step 4: write the network as ONNX with 8-bit weights, and the lexicon beside it."""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from recipes.names.network import CODE
from recipes.names.train import networks
from unsee.detectors.pii.tagger import tokens


def _in_bytes(model: onnx.ModelProto) -> None:
    """Only the file is 8-bit. The sums stay in floats, and so are the same on every processor."""
    for tensor in [one for one in model.graph.initializer if np.prod(one.dims) > 10_000]:
        weights, name = numpy_helper.to_array(tensor), tensor.name
        scale = (np.abs(weights).max(axis=-1, keepdims=True) / 127).astype(np.float16)
        parts = {f"{name}.bytes": np.rint(weights / scale).clip(-127, 127).astype(np.int8)}
        parts[f"{name}.scale"] = scale
        model.graph.initializer.remove(tensor)
        floats = [f"{part}.floats" for part in parts]
        model.graph.node.insert(0, helper.make_node("Mul", floats, [name]))
        for (part, values), cast in zip(parts.items(), floats, strict=True):
            model.graph.initializer.append(numpy_helper.from_array(values, part))
            model.graph.node.insert(
                0, helper.make_node("Cast", [part], [cast], to=tensor.data_type)
            )


def export(work: Path, target: Path) -> None:
    encoder, tagger, vectors, keys = networks(work)
    for network, state in zip((encoder, tagger), torch.load(work / "tagger.pt")[1], strict=False):
        network.load_state_dict(state)
        network.eval()
    with torch.no_grad():
        codes = torch.cat([encoder(part.float()) for part in vectors.split(20_000)]).byte().numpy()
    np.savez_compressed(
        target / "lexicon.npz",
        **{name: np.diff(own, prepend=np.uint32(0)) for name, own in keys.items()},
        codes=codes[:, : CODE // 2] << 4 | codes[:, CODE // 2 :],
    )
    names, zeros = ["codes", "common", "shapes", "characters"], torch.zeros(5, dtype=torch.long)
    torch.onnx.export(
        tagger,
        (torch.zeros(5, CODE), zeros, zeros.clone(), zeros[:, None].repeat(1, tokens.CHARACTERS)),
        path := target / "tagger.onnx",
        input_names=names,
        dynamic_axes={name: {0: "tokens"} for name in names},
        opset_version=17,
        dynamo=False,
    )
    _in_bytes(model := onnx.load(path))
    onnx.checker.check_model(model)
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("target", type=Path, help="src/unsee/detectors/pii/tagger, to ship it")
    args = parser.parse_args()
    export(args.work, args.target)


if __name__ == "__main__":
    main()
