"""Personal items in the writing that is read, such as names, card numbers and credentials."""

from unsee import fills
from unsee.detectors import ocr
from unsee.detectors.kind import Found, Kind, Scene, Tracking
from unsee.detectors.ocr import models
from unsee.detectors.pii import spans


def _detect(scene: Scene) -> Found:
    from unsee.detectors.pii import personal

    return ocr.unquoted(personal.find(scene))


def _load() -> None:
    from unsee.detectors.pii.tagger import network

    models.load()
    network.load()


KIND = Kind(
    name="pii",
    title="personal items",
    noun="personal item",
    description="names, addresses, birth dates, personal numbers, contacts and credentials",
    labels=spans.LABELS,
    detect=_detect,
    margin=None,
    fill=fills.BAR,
    extra="text",
    load=_load,
    caution="Some names and addresses are missed; give those that you know to --match.",
    tracking=Tracking(is_writing=True),
)
