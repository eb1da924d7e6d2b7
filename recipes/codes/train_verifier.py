"""Step 4: train the network that takes a second look at each candidate."""

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from recipes.codes import fitting, verifier_dataset
from recipes.codes.networks import Verifier

_SHARES = {  # of one worker's batch
    "synthetic codes": 11,
    "synthetic on": 3,
    "synthetic off": 7,
    "real codes": 4,
    "real on": 2,
    "real off": 10,
    "clean off": 11,
}


def main() -> None:
    args = fitting.start(__doc__, steps=14_000)
    pools, network = verifier_dataset.pools(args.work), Verifier()
    print({name: len(pools[name].rows) for name in _SHARES})
    sources = [pools[name] for name, count in _SHARES.items() for _ in range(count)]

    def loss(rng: Generator) -> Tensor:
        drawn = np.concatenate([pools[name].draw(rng, count) for name, count in _SHARES.items()])
        made = [
            verifier_dataset.training_example(rng, *pool[i])
            for pool, i in zip(sources, drawn, strict=True)
        ]
        grey, code, known, truth, sure = fitting.batch(made)
        marks, verdict = network(grey)
        errors = (verdict.detach().sigmoid() - truth).abs() * sure
        for pool, index, error in zip(sources, drawn.tolist(), errors.tolist(), strict=True):
            pool.errors[index] = 0.4 * pool.errors[index] + 0.6 * error
        outlines = cross_entropy(marks[:, 0], code, weight=known)
        return 2 * outlines + cross_entropy(verdict, truth, weight=sure)

    checkpoint = args.work / "verifier.pt"
    fitting.fit(network, loss, checkpoint=checkpoint, steps=args.steps, rate=0.015, seed=args.seed)


if __name__ == "__main__":
    main()
