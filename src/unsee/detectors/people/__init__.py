"""Whole people, with their hair and clothes."""

from unsee import fills
from unsee.detectors import panoramas
from unsee.detectors.kind import Found, Kind, Scene, Tracking


def _detect(scene: Scene) -> Found:
    from unsee.detectors.people import detector

    yield from panoramas.detect(scene, "person", detector.find)


KIND = Kind(
    name="people",
    title="Whole people",
    noun="person",
    description="whole people",
    labels=("person",),
    detect=_detect,
    margin=None,
    fill=fills.MOSAIC,
    caution="People who are far off, lying down or mostly hidden are often missed.",
    tracking=Tracking(needs_hue=False, is_erratic=True, has_loose_outline=True),
    is_exact=True,
    is_in_all=False,
)
