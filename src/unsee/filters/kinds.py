"""The kinds of secret that can be looked for. Faces and text load on first use, to start fast."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from unsee import extras
from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters import plan
from unsee.filters.canvas import Canvas
from unsee.filters.codes import finder as codes
from unsee.filters.focus import Focus
from unsee.filters.text import models
from unsee.filters.text.pii import spans

if TYPE_CHECKING:
    from unsee.filters.text.matches import Matcher
    from unsee.filters.text.page import Page

ALL = "all"
MATCH = "match"
BAR = "bar"

Found = Iterable[tuple[str, Array]]
"""Labels, each with a convex outline that includes its margin."""


class Sight:
    """The views of one frame, and what is read in them, made once for all kinds."""

    def __init__(
        self, canvas: Canvas, whole: tuple[int, int] | None = None, focus: Focus | None = None
    ) -> None:
        """Video searches in parts. For writing, the canvas is cut from a frame of the size `whole`.

        Other finders get all of the frame, and a focus.
        """
        self.canvas, self.whole, self.focus = canvas, whole or canvas.size, focus

    @cached_property
    def pages(self) -> "list[Page]":
        from unsee.filters.text.page import Page

        return [Page(view, self.whole) for view in self.canvas.colour_views()]


@dataclass(frozen=True)
class Kind:
    noun: str
    """As in "no code recognised"."""
    description: str
    labels: tuple[str, ...]
    """What its regions are called."""
    fill: str
    find: Callable[[Sight, float | None], Found]
    prepare: Callable[[], object] = lambda: None
    """Fails, before any picture is read, if a library or a model is missing."""


def _codes(sight: Sight, threshold: float | None) -> Found:
    found = [
        outline
        for view in sight.canvas.views()
        for outline in codes.find(view, threshold, sight.focus)
    ]
    return [("code", outline) for outline in plan.with_margins(found)]


def _faces(sight: Sight, threshold: float | None) -> Found:
    from unsee.filters.faces import finder as faces

    found = [
        points for page in sight.pages for points in faces.find(page.rgb, threshold, sight.focus)
    ]
    return [("face", outline) for outline in plan.without_repeats(found)]


def _text(sight: Sight, threshold: float | None) -> Found:
    found = [bar for page in sight.pages for bar in page.writing(threshold)]
    return [("text", outline) for outline in plan.without_repeats(found)]


def _read(bars: Iterator[tuple[str, Array]]) -> Found:
    """An error's message may quote what was read, so only its class gets out."""
    try:
        found = list(bars)
    except (UnseeError, MemoryError):
        raise
    except Exception as error:
        fault = type(error).__name__
    else:
        labels = dict.fromkeys(label for label, _ in found)
        own = {label: [bar for whose, bar in found if whose == label] for label in labels}
        return [(label, bar) for label in own for bar in plan.without_repeats(own[label])]
    raise UnseeError(f"unsee failed while reading its text ({fault})")


def _pii(sight: Sight, threshold: float | None) -> Found:
    from unsee.filters.text.pii import finder

    return _read(bar for page in sight.pages for bar in finder.find(page.rows))


def _prepare_faces() -> None:
    from unsee.filters.faces import yunet

    yunet.session()


def _prepare_detector() -> None:
    extras.check("text", "finding text")
    models.session(models.DETECTOR)


def _prepare_reader() -> None:
    _prepare_detector()
    models.session(models.READER)


KINDS = {
    "codes": Kind("code", "QR codes and barcodes", ("code",), "inpaint", _codes),
    "faces": Kind("face", "faces", ("face",), "mosaic", _faces, _prepare_faces),
    "text": Kind("text", "all writing", ("text",), BAR, _text, _prepare_detector),
    "pii": Kind(
        "personal item",
        "card and account numbers, contacts, passport lines and credentials",
        spans.LABELS,
        BAR,
        _pii,
        _prepare_reader,
    ),
}
FILLS = {MATCH: BAR} | {label: kind.fill for kind in KINDS.values() for label in kind.labels}
"""The default for each label."""


def named(kinds: str | Iterable[str]) -> tuple[str, ...]:
    given = kinds.split(",") if isinstance(kinds, str) else kinds
    names = [name for name in (str(name).strip().lower() for name in given) if name]
    for name in names or ("",):
        if name not in (*KINDS, ALL):
            raise UnseeError(f"cannot look for {name!r}; the kinds are: {', '.join(KINDS)}, {ALL}")
    return tuple(dict.fromkeys(one for name in names for one in (KINDS if name == ALL else [name])))


def matcher(patterns: str | Iterable[str]) -> "Matcher":
    extras.check("text", "matching words")
    from unsee.filters.text.matches import Matcher

    _prepare_reader()
    return Matcher.of([patterns] if isinstance(patterns, str) else patterns, models.alphabet())


def matches(sight: Sight, matcher: "Matcher") -> Found:
    return _read((MATCH, bar) for page in sight.pages for bar in matcher.find(page.rows))
