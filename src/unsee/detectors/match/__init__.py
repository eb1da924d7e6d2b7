"""The user's own words and patterns. It is a kind that is made anew for each list of them."""

from collections.abc import Sequence

from unsee import fills
from unsee.core import extras
from unsee.detectors import ocr
from unsee.detectors.kind import Found, Kind, Scene, Tracking
from unsee.detectors.ocr import models

LABEL = "match"


def kind(patterns: Sequence[str]) -> Kind:
    extras.check("text", "matching words")
    from unsee.detectors.match.matcher import Matcher

    models.load()
    matcher = Matcher.of(patterns, models.alphabet())

    def detect(scene: Scene) -> Found:
        return ocr.unquoted((LABEL, bar) for page in scene.pages for bar in matcher.find(page.rows))

    return Kind(
        name=LABEL,
        noun="secret",
        description=f"your {len(patterns)} pattern{'s' * (len(patterns) > 1)}",
        labels=(LABEL,),
        detect=detect,
        margin=None,
        fill=fills.BAR,
        warnings=matcher.warnings,
        tracking=Tracking(is_writing=True),
    )
