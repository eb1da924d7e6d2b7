"""Step 3: train the tagger. It resumes from its checkpoint."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from recipes.names.network import Encoder, Tagger
from recipes.names.pages import Pages
from unsee.core.arrays import Array
from unsee.detectors.pii.tagger import tokens

_CLASSES = {"PER": tokens.NAME, "ADR": tokens.ADDRESS, "?": -1}
_TOKENS = 1200  # in a batch


def _example(text: str, kinds: list[str]) -> Array:
    """A row for each token: its class, key, shape and characters."""
    found = list(tokens.TOKEN.finditer(text))[:160] or [tokens.TOKEN.match(".")]
    labels = [
        _CLASSES.get(kinds[one.start()], tokens.OTHER) if one[0].isalnum() else -1 for one in found
    ]
    return np.column_stack([labels, *tokens.encoded(found)])


def _batches(pages: Pages) -> Iterator[Array]:
    """Tokens×texts×columns. Texts of like length are cut to the shortest, so none is padded."""
    while True:
        examples, batches = sorted((_example(*pages()) for _ in range(12_000)), key=len), []
        while examples:
            length = len(examples[0])
            count = min(_TOKENS // length, 100)
            batches.append(np.stack([one[:length] for one in examples[:count]], axis=1))
            del examples[:count]
        pages.rng.shuffle(batches)
        yield from batches


def networks(work: Path) -> tuple[Encoder, Tagger, Tensor, dict[str, Array]]:
    """New ones, with the word vectors and the keys of the lexicon."""
    vectors, keys = (
        torch.from_numpy(np.load(work / "vectors.npy")),
        dict(np.load(work / "keys.npz")),
    )
    tagger = Tagger(len(keys["common"]))
    common = vectors[tokens.places(keys["known"], keys["common"])].float()
    start = torch.pca_lowrank(common, tagger.common.embedding_dim)[0]
    tagger.common.weight.data[1:] = 0.7 * start / start.std()
    return Encoder(vectors.shape[1]), tagger, vectors, keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=17_000)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    encoder, tagger, vectors, keys = networks(args.work)
    dense = [p for name, p in tagger.named_parameters() if name != "common.weight"]
    dense += encoder.parameters()
    optimisers = [
        torch.optim.AdamW(dense, weight_decay=0.03, fused=True),
        torch.optim.SparseAdam(tagger.common.parameters()),
    ]
    parts, path, step = [encoder, tagger, *optimisers], args.work / "tagger.pt", 0
    if path.exists():
        step, states = torch.load(path)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    rng, losses = np.random.default_rng(step), []
    for batch in _batches(Pages(args.data, args.work, step)):
        if (step := step + 1) > args.steps:
            break
        _, firsts, back = np.unique(batch[..., 1], return_index=True, return_inverse=True)
        words, back = batch.reshape(-1, batch.shape[2])[firsts], back.reshape(batch.shape[:2])
        # Names that no lexicon has are common, so some words are made unknown.
        is_known = rng.random(len(words)) > 0.04
        known = tokens.places(keys["known"], words[:, 1]) * is_known
        common = tokens.places(keys["common"], words[:, 1]) * is_known
        logits = tagger.logits(
            encoder(vectors[known].float())[back],
            torch.from_numpy(common[back] * (rng.random(back.shape) > 0.08)),
            torch.from_numpy(batch[..., 2]),
            tagger.spelled(torch.from_numpy(words[:, 3:]))[back],
        )
        labels = torch.from_numpy(batch[..., 0]).flatten()
        loss = nn.functional.cross_entropy(
            logits.flatten(0, 1), labels, ignore_index=-1, reduction="sum"
        )
        (loss / _TOKENS).backward()
        nn.utils.clip_grad_norm_(dense, 1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 100, 1.01 - step / args.steps)
            optimiser.step()
            optimiser.zero_grad()
        losses.append(loss.item() / _TOKENS)
        if step % 500 == 0 or step == args.steps:
            torch.save((step, [part.state_dict() for part in parts]), path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            print(step, f"{np.mean(losses[-500:]):.4f}", flush=True)


if __name__ == "__main__":
    main()
