"""Train filters, and sweep them along a range of budgets.

Importing this needs nothing extra. Calling it needs `pip install 'unsee[train]'`.
"""

from unsee.data.picture_set import PictureSet
from unsee.training.api import sweep, train_autoencoder, train_channel, train_region
from unsee.training.results import MissedGoalError, SweepPoint, TrainedFilter

__all__ = [
    "MissedGoalError",
    "PictureSet",
    "SweepPoint",
    "TrainedFilter",
    "sweep",
    "train_autoencoder",
    "train_channel",
    "train_region",
]
