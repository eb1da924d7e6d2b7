"""A filter that finds its secrets with a built-in kind, and so learns only its decoys."""

from dataclasses import asdict
from typing import Any

import unsee
from unsee.core.errors import UnseeError
from unsee.core.filter_file import FilterFile
from unsee.data.contents import Contents
from unsee.nn.budget import Budget
from unsee.pipeline import decoys, outlined, taught
from unsee.training.region import evaluation, outlining
from unsee.training.region.settings import LEAST_PICTURES

_CORE = 0.9  # the built-in detector's outlines are close
_MOST_EVALUATED = 100


def train(
    contents: Contents, kind: str, budget: Budget
) -> tuple[FilterFile, evaluation.Evaluation]:
    places, first = contents.to_train_on(LEAST_PICTURES), outlined.Outlining(kind=kind, core=_CORE)
    if not (made := outlining.learned(contents, places, outlined.built_in, first, budget)):
        raise UnseeError(
            f"the kind {kind} found something in fewer than {outlining.LEAST_PICTURES} private"
            " pictures, so there is nothing to learn decoys from; leave --kinds out to teach a"
            " detector"
        )
    private = int(contents.labels[places].sum())
    training: dict[str, Any] = {
        "kind": kind,
        "seed": budget.seed,
        "pictures": contents.digest(places),
        "examples": None,
        "backbone": None,
        "private_pictures": private,
        "public_pictures": len(places) - private,
        "rounds": [],
        "training_done": 1.0,
        "leak": None,
        "rim_accuracy": made.rim_accuracy,
        "fill": None,
        "unsee": unsee.__version__,
    }
    running = {"outlining": asdict(made.outlining), "hides_presence": True, **taught.SETTINGS}
    file = FilterFile(taught.METHOD, running, training, {decoys.FILE: made.decoys.dumps()})
    return file, evaluation.recorded(file, contents, [], budget.progress, _MOST_EVALUATED)
