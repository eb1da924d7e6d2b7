"""Number plates."""

from unsee import fills
from unsee.detectors import panoramas
from unsee.detectors.kind import Found, Kind, Margin, Scene, Tracking


def _detect(scene: Scene) -> Found:
    from unsee.detectors.plates import detector

    yield from panoramas.detect(scene, "plate", detector.find)


KIND = Kind(
    name="plates",
    title="Number plates",
    noun="plate",
    description="number plates",
    labels=("plate",),
    detect=_detect,
    margin=Margin(share=0.09),
    fill=fills.MOSAIC,
    tracking=Tracking(
        needs_hue=False, needs_whole_frame=False, is_erratic=True, has_loose_outline=True
    ),
)
