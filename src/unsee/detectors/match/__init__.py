"""The user's own words and patterns. It is a kind that is made anew for each list of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from unsee import fills
from unsee.core import extras
from unsee.core.errors import UnseeError
from unsee.detectors import ocr
from unsee.detectors.kind import Found, Kind, Scene, Spared, Tracking
from unsee.detectors.ocr import models

if TYPE_CHECKING:
    from unsee.detectors.match.matcher import Matcher

LABEL = "match"


def _matcher(patterns: Sequence[str]) -> "Matcher":
    extras.check("text", "matching words")
    from unsee.detectors.match.matcher import Matcher

    models.load()
    return Matcher.of(patterns, models.alphabet())


def is_usable(pattern: str) -> bool:
    try:
        return bool(_matcher([pattern]))
    except UnseeError:
        return False


def spared(phrases: Sequence[str]) -> Spared:
    """Finds the words that are to stay in view. They are never regular expressions."""
    extras.check("text", "leaving words")
    from unsee.detectors.match.exact import Phrases

    for number, phrase in enumerate(phrases, 1):
        if not is_usable(phrase) or not any(map(str.isalnum, phrase)):
            raise UnseeError(
                f"exception {number} must be words of 1,000 characters at most, in Latin, Chinese"
                " or Japanese writing"
            )
    return Phrases.of(phrases)


def kind(patterns: Sequence[str]) -> Kind:
    matcher = _matcher(patterns)

    def detect(scene: Scene) -> Found:
        bars = (bar for page in scene.pages for bar in matcher.find(page.rows, scene.need_more.set))
        return ocr.unquoted((LABEL, bar) for bar in bars)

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
