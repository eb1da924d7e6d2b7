"""An audit's time beside the paper's attacker's, and its memory at two sizes. Needs Linux."""

import time

import torch

from benchmarks import commands, stamped
from unsee.training.autoencoder import game, networks

PICTURES, BATCH, EPOCHS = 20_000, 50, 10
TIMED_EPOCHS = 2


def ten_epochs() -> float:
    """Seconds to train the paper's attacker, from two epochs. The pictures are in memory."""
    attacker = networks.attacker(32, 1).to(memory_format=torch.channels_last)
    adam = torch.optim.Adam(attacker.parameters(), 1e-4, fused=True)
    pictures = torch.rand(PICTURES, 32, 32, 3).permute(0, 3, 1, 2) * 2 - 1
    labels, started = torch.arange(PICTURES) % 2, time.perf_counter()
    for start in list(range(0, PICTURES, BATCH)) * TIMED_EPOCHS:
        batch = slice(start, start + BATCH)
        adam.zero_grad()
        game.attacker_loss(
            attacker(pictures[batch]), labels[batch], torch.ones(1), "log"
        ).backward()
        adam.step()
    return (time.perf_counter() - started) * EPOCHS / TIMED_EPOCHS


def main() -> None:
    def audit(name: str, every: int) -> tuple[float, float]:
        folder = stamped.cifar(name, every=every)
        more = ["--useful", "animal", "--boxes", folder / "boxes.jsonl", "--device", "cpu"]
        # Nothing leaks through this noise, so no attacker of the outputs stops early.
        subject = ["--baseline", "laplace"]
        return commands.measured(
            commands.words("audit", *commands.table(folder), *more, *subject)[1:]
        )

    (seconds, memory), (_, tenth), floor = (
        audit("cifar-codes", 1),
        audit("cifar-tenth", 10),
        ten_epochs(),
    )
    print(f"Time: {seconds:.0f} s, over {floor:.0f} s for ten epochs: {seconds / floor:.2f}")
    print(f"Peak memory: {memory:.0f} MB, over {tenth:.0f} MB for a tenth: {memory / tenth:.2f}")


if __name__ == "__main__":
    main()
