"""Personal items in the writing that is read, such as card numbers, contacts and credentials."""

from unsee import fills
from unsee.detectors import ocr
from unsee.detectors.kind import Found, Kind, Scene, Tracking
from unsee.detectors.ocr import models
from unsee.detectors.pii import spans


def _detect(scene: Scene) -> Found:
    from unsee.detectors.exceptions import without_exceptions
    from unsee.detectors.pii import detector

    found = (without_exceptions(detector.items(page.rows), scene) for page in scene.pages)
    return ocr.unquoted(bar for items in found for bar in detector.bars(items))


KIND = Kind(
    name="pii",
    title="personal items",
    noun="personal item",
    description="card and account numbers, contacts, passport lines and credentials",
    labels=spans.LABELS,
    detect=_detect,
    margin=None,
    fill=fills.BAR,
    extra="text",
    load=models.load,
    caution="Names and street addresses are not recognised; give them to --match.",
    tracking=Tracking(is_writing=True),
)
