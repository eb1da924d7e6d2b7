"""Faces, from the hair line to the chin."""

from unsee import fills
from unsee.detectors import panoramas
from unsee.detectors.kind import Found, Kind, Scene, Tracking


def _load() -> None:
    from unsee.detectors.faces import yunet

    yunet.session()


def _detect(scene: Scene) -> Found:
    from unsee.detectors.faces import detector

    yield from panoramas.detect(scene, "face", detector.find)


KIND = Kind(
    name="faces",
    noun="face",
    description="faces",
    labels=("face",),
    detect=_detect,
    margin=None,
    fill=fills.MOSAIC,
    load=_load,
    caution="Hair, clothes and place can still say who someone is.",
    tracking=Tracking(needs_hue=False, is_erratic=True, has_loose_outline=True),
)
