"""All writing. It is detected and not read, so it may be in any script."""

from functools import partial

from unsee import fills
from unsee.detectors.kind import Found, Kind, Scene, Tracking
from unsee.detectors.ocr import models


def _detect(scene: Scene) -> Found:
    return (("text", bar) for page in scene.pages for bar in page.writing(scene.threshold))


KIND = Kind(
    name="text",
    title="all text",
    noun="text",
    description="all writing",
    labels=("text",),
    detect=_detect,
    margin=None,
    fill=fills.BAR,
    extra="text",
    load=partial(models.session, models.DETECTOR),
    tracking=Tracking(is_writing=True),
)
