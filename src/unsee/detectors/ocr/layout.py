"""Joining lines into rows, and finding each row's label and the row that it may wrap onto."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from unsee.core import polygons
from unsee.core.arrays import Array
from unsee.detectors.ocr.reader import Line

_WIDEST_GAP = 2.0  # heights, between the words of one row
_WIDEST_CELL_GAP = 4.0  # between characters that each have a box of a form
_SAME_PAPER = 75  # levels
_MOST_ROWS = 4  # that one item is followed over, as for a card's number in a column

BORDERS = r"\[\]|()\"_"
"""What the borders of a form's boxes are read as, for a set in a regular expression."""
_CELL = re.compile(rf"[{BORDERS}\s]*(?:[^\W_]|□)[{BORDERS}\s]*")


@dataclass(frozen=True, eq=False, repr=False)
class Text:
    """Characters from any lines."""

    string: str
    sources: tuple[tuple[Line, int] | None, ...]
    """Each one's line and its place there, or None where two lines were joined."""

    @property
    def readings(self) -> set[str]:
        pairs = zip(self.string, self.sources, strict=True)
        return {self.string, "".join(s[0].variant[s[1]] if s else c for c, s in pairs)}

    def joined(self, joint: str, other: "Text") -> "Text":
        sources = (*self.sources, *(None for _ in joint), *other.sources)
        return Text(self.string + joint + other.string, sources)

    def outlines(self, start: int, end: int) -> list[Array]:
        """One bar for each row that these characters lie in."""
        inked = [s for s in self.sources[start:end] if s and not s[0].text[s[1]].isspace()]
        bars: list[Array] = []
        last: Line | None = None
        for line, sources in groupby(inked, key=lambda source: source[0]):
            places = [place for _, place in sources]
            bar = line.outline(places[0], places[-1] + 1)
            if last and abs(last.box.local(line.box.centre)[1]) < last.box.height / 2:
                bar = polygons.hull(bars.pop(), bar)
            bars.append(bar)
            last = line
        return bars


@dataclass(eq=False, repr=False)
class Row:
    lines: list[Line]
    before: "Row | None" = None
    """The nearest on its left, however far."""
    above: "Row | None" = None
    after: list["Row"] = field(default_factory=list)
    """Those one line down that could go on with it."""
    is_full: bool = False
    """It reaches the right edge of its block, so it may have been cut inside a word."""

    @cached_property
    def text(self) -> Text:
        text, reached = Text("", ()), None
        for line in self.lines:
            first = 0
            if reached is not None:  # where boxes overlap, both may have read a character
                since = line.box.local(reached)[0] + 0.15 * line.box.height
                first = min(int(np.searchsorted(line.centres, since)), len(line.text) - 1)
            own = Text(line.text[first:], tuple((line, n) for n in range(first, len(line.text))))
            text = text.joined(" " * bool(text.string), own)
            reached = line.box.centre + line.centres[-1] * line.box.axes[0]
        return text

    @cached_property
    def main(self) -> Line:
        return max(self.lines, key=lambda line: line.box.length)

    @cached_property
    def ends(self) -> Array:
        """2×2: the middle of its left edge, and of its right."""
        first, last = self.lines[0].box, self.lines[-1].box
        left = first.centre - first.length / 2 * first.axes[0]
        return np.array([left, last.centre + last.length / 2 * last.axes[0]])

    def lies_with(self, other: "Row") -> bool:
        """Whether both seem to be on one surface."""
        return bool(np.abs(self.main.paper - other.main.paper).max() < _SAME_PAPER)

    def wraps(self) -> Iterator[list["Row"]]:
        """Runs of rows from this one. Those in the middle hold nothing but part of one item."""
        runs = [[self, row] for row in self.after]
        while runs:
            yield (run := runs.pop())
            middle = run[-1].text.string
            if len(run) < _MOST_ROWS and (" " not in middle or middle.replace(" ", "").isdigit()):
                runs += [[*run, row] for row in run[-1].after]


def _seen_from(row: Row, ends: Array, angles: Array) -> tuple[Array, Array, Array]:
    """Every row's start, end and drop in this one's heights, from its left end.

    The drop is taken where the two are nearest, and is not a number for rows of another direction.
    """
    box = row.main.box
    (starts, tops), (stops, bottoms) = ((ends - row.ends[0]) @ box.axes.T / box.height).T.swapaxes(
        0, 1
    )
    length = math.dist(*row.ends) / box.height
    share = np.clip((length / 2 - starts) / np.maximum(stops - starts, 1e-6), 0, 1)
    drops = tops + share * (bottoms - tops)
    return starts, stops, np.where(np.cos(angles - box.angle) > 0.93, drops, np.nan)


def _survey(rows: list[Row]) -> Iterator[tuple[int, Array, Array, Array, Array]]:
    ends = np.array([row.ends for row in rows])
    angles, heights = np.array([(row.main.box.angle, row.main.box.height) for row in rows]).T
    for index, row in enumerate(rows):
        yield index, *_seen_from(row, ends, angles), heights / heights[index]


def _upright(line: Line, lines: list[Line]) -> Line:
    """A lone narrow character seems to run along its height. It runs as its neighbour does."""
    if len(line.text) > 1 or not line.box.is_long:
        return line
    others = (other.box for other in lines if len(other.text) > 1 or not other.box.is_long)
    near = min(others, key=lambda box: math.dist(box.centre, line.box.centre), default=line.box)
    if math.cos(near.angle - line.box.angle) > 0.93:
        return line
    box = line.box.towards(near.angle, is_mirrored=near.is_mirrored)
    return replace(line, box=box, centres=np.zeros(1), gaps=np.zeros((0, 2)))


def _chained(lines: list[Line]) -> list[Row]:
    links, singles = [], [Row([line]) for line in lines]
    is_cell = np.array([_CELL.fullmatch(line.text) is not None for line in lines])
    for index, starts, stops, drops, sizes in _survey(singles):
        gaps = starts - stops[index]
        is_near = (gaps < _WIDEST_GAP) & (sizes > 0.55) & (sizes < 1.8)
        if is_cell[index]:  # one is found with its box, and the next without
            is_near |= is_cell & (gaps < _WIDEST_CELL_GAP) & (sizes > 0.4) & (sizes < 2.5)
        is_next = is_near & (np.abs(drops) < 0.45 * np.maximum(sizes, 1))
        is_next &= (gaps > -1.5) & (starts > 0.2) & (stops > stops[index])
        for other in map(int, np.flatnonzero(is_next)):
            if singles[index].lies_with(singles[other]):
                links.append((gaps[other], index, other))
    following: dict[int, int] = {}
    taken: set[int] = set()
    for _, index, other in sorted(links):
        if index not in following and other not in taken:
            following[index] = other
            taken.add(other)
    rows, left = [], set(range(len(lines)))
    for start in sorted(left, key=lambda index: index in taken):
        chain, index = [], start
        while index in left:
            left.remove(index)
            chain.append(lines[index])
            index = following.get(index, -1)
        rows += [Row(chain)] * bool(chain)
    return rows


def rows(lines: list[Line]) -> list[Row]:
    if not lines:
        return []
    made = _chained([_upright(line, lines) for line in lines])
    places = {row: index for index, row in enumerate(made)}
    for index, starts, stops, drops, sizes in _survey(made):
        row, length = made[index], stops[index]
        overlaps = (starts < length) & (stops > 0)
        if len(left := np.flatnonzero((np.abs(drops) < 0.7) & (stops < 1) & (starts < -0.5))):
            row.before = made[left[stops[left].argmax()]]
        if len(up := np.flatnonzero((drops < -0.5) & (drops > -2.6) & overlaps)):
            row.above = made[up[drops[up].argmax()]]
        is_below = (drops > 0.5) & (drops < 2.4) & (sizes > 0.6) & (sizes < 1.7)
        if len(down := np.flatnonzero(is_below & (starts < length) & (stops > -60))):
            nearest = drops[down[overlaps[down]]].min(initial=drops[down].max())
            down = down[drops[down] < nearest + 0.5]
            ordered = [
                n for n in down[starts[down].argsort()] if overlaps[n] or row.lies_with(made[n])
            ]
            firsts = {*ordered[:1], *[n for n in ordered if overlaps[n]][:2]}
            row.after = [made[other] for other in sorted(firsts)]
        # The block's rows start where this one or the next does. One may have run into other text.
        margins = [0, *(starts[places[other]] for other in row.after)]
        block = stops[(np.abs(drops) < 8) & (np.abs(starts[:, None] - margins).min(axis=1) < 3)]
        longer, level = (block > length + 1.2).sum(), (np.abs(block - length) < 0.6).sum()
        row.is_full = len(row.text.string) >= 20 and bool(longer <= (level > 1))
    return made
