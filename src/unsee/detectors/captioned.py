"""Reading a page that unsee has covered before. Its captions are neither items nor their labels."""

import re
from dataclasses import replace
from functools import cache, cached_property

import cv2
import numpy as np

from unsee import fills
from unsee.core.arrays import Array
from unsee.detectors import match, registry
from unsee.detectors.ocr.page import Page
from unsee.detectors.ocr.reader import Line
from unsee.fills import captions


@cache
def _caption() -> re.Pattern[str]:
    """The reader may drop a space or a bracket, or take a bracket for a letter."""
    labels = [label for kind in registry.BUILT_IN.values() for label in kind.labels]
    words = {*labels, *captions.SHORT.values(), match.LABEL, fills.LABEL.caption}
    spelt = (
        r"\s?".join("[iIl1]" if c in "iIl" else re.escape(c) for c in word.replace(" ", ""))
        for word in sorted(words, key=len, reverse=True)
    )
    word, start, end = f"(?:{'|'.join(spelt)})", r"[\[({【]", r"[\])}】]"
    return re.compile(rf"{start}\s?{word}(?:\s?{end}|[Il1|J]?(?!\w))|(?<!\w)[Il1|]?{word}\s?{end}")


def _is_on_a_bar(rgb: Array, line: Line, start: int, end: int) -> bool:
    """Whether these characters stand on a bar's grey, and that is not the page's own."""
    box, (left, right) = line.box, line.centres[[start, end - 1]]
    outline = box.part(left, right, -box.height / 4, box.height / 4)
    x, y, width, height = cv2.boundingRect(outline := outline.clip(0))
    pixels = rgb[y : y + height, x : x + width]
    inside = np.zeros((height, width), np.uint8)
    cv2.fillConvexPoly(inside, (outline - (x, y)).round().astype(np.int32), [1])
    pixels = pixels[inside[: pixels.shape[0], : pixels.shape[1]] > 0]
    if not len(pixels):
        return False
    shades = pixels[:, 1] // 8
    grey = np.median(pixels[shades == np.bincount(shades).argmax()], axis=0)
    return fills.is_bar_grey(grey) and np.abs(np.median(rgb[::4, ::4], (0, 1)) - grey).max() > 20


def _uncaptioned(rgb: Array, line: Line) -> Line:
    """With a space for each caption."""
    for found in reversed(list(_caption().finditer(line.text))):
        start, end = found.span()
        if _is_on_a_bar(rgb, line, start, min(end, len(line.text))):
            before, after = line.text[:start].rstrip(), line.text[end:].lstrip()
            gap, rest = " " * bool(before and after), len(line.text) - len(after)
            kept = [*range(len(before)), *[start] * len(gap), *range(rest, len(line.text))]
            line = replace(
                line,
                text=before + gap + after,
                variant=line.variant[: len(before)] + gap + line.variant[rest:],
                centres=line.centres[kept],
            )
    return line


class CaptionedPage(Page):
    @cached_property
    def lines(self) -> list[Line]:
        lines = (_uncaptioned(self.rgb, line) for line in super().lines)
        return [line for line in lines if line.text]
