"""Whether the audit's bound on total variation claims no more than is true."""

import csv

import numpy as np

from benchmarks import commands, sets, stamped
from unsee.audit.metrics.bounds import Tally, tv_lower_bound

KNOWN = {
    (750, 250, 1000): 0.443900,
    (1500, 500, 2000): 0.460829,
    (520, 480, 1000): 0,
    (1000, 0, 1000): 0.992636,
}
SIMULATIONS, ATTACKERS = 5000, 6


def known() -> None:
    for (true, false, count), expected in KNOWN.items():
        bound = tv_lower_bound([Tally(true, count, false, count)])
        print(f"{true} and {false} of {count}: {bound:.6f}, against {expected:.6f}")


def simulated() -> None:
    """The worst case: every attacker is the best possible, and they err independently."""
    rng = np.random.default_rng(0)
    for tv, count in ((0, 50), (0, 2000), (0.2, 200), (0.5, 2000), (0.95, 200)):
        hits = rng.binomial(count, [(1 + tv) / 2, (1 - tv) / 2], (SIMULATIONS, ATTACKERS, 2))
        bounds = [tv_lower_bound([Tally(t, count, f, count) for t, f in run]) for run in hits]
        print(
            f"TV {tv}, {count} a class: the bound is higher in {np.mean(np.array(bounds) > tv):.2%}"
        )


def halves() -> None:
    folder = stamped.cifar()
    with (folder / "labels.csv").open(newline="") as table:
        public = [row for row in csv.DictReader(table) if row["code"] == "0"]
    sides = np.random.default_rng(0).permutation(len(public)) % 2
    rows = [f"{row['file']},{row['split']},{side}" for row, side in zip(public, sides, strict=True)]
    (folder / "halves.csv").write_text("\n".join(["file,split,half", *rows]))
    (saved := sets.CACHE / "halves.json").unlink(missing_ok=True)
    found = commands.audited(
        saved, "--labels", folder / "halves.csv", "--secret", "half", "--baseline", "none"
    )
    print(
        f"Two halves of one class: bound {found['tv_lower_bound']},"
        f" best attacker {found['best_accuracy']:.1%}, {found['verdict']}"
    )


if __name__ == "__main__":
    known()
    simulated()
    halves()
