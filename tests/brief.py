"""Shorter training, for tests of plumbing and of leaks that must be found.

Never for an attacker whose failure shows that a filter works. As a script, this is the command.
"""

import pytest

from unsee.cli import main


def shorten(patch):
    patch.setattr("unsee.neural.classifiers._EPOCHS", 5)
    patch.setattr("unsee.neural.classifiers.LEAST_STEPS", 60)
    patch.setattr("unsee.neural.fitting.LEAST_STEPS", 60)
    patch.setattr("unsee.neural.components._LEAST_STEPS", 30)
    patch.setattr("unsee.learn.channel.transport.STEPS", 80)
    patch.setattr("unsee.learn.region.patches._STEPS", 60)
    patch.setattr("unsee.learn.checkpoint._LEAST_INTERVAL", 0.5)


if __name__ == "__main__":
    shorten(pytest.MonkeyPatch())
    main()
