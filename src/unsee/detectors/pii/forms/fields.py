"""Values that stand after a personal label, or beside it, below it or down its column."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from unsee.detectors.ocr.layout import Row
from unsee.detectors.ocr.models import IDEOGRAPHS
from unsee.detectors.pii import spans
from unsee.detectors.pii.forms import labels, values
from unsee.detectors.pii.forms.cells import BOXED, Cell, Sheet, breaks
from unsee.detectors.pii.spans import Span
from unsee.detectors.pii.tagger import network

_SHAPES: dict[str, Callable[[str], values.Place]] = {
    spans.NAME: values.name,
    labels.MAYBE_NAME: values.name,
    spans.BIRTH: values.birth_date,
    spans.IDENTIFIER: values.identifier,
    spans.ADDRESS: values.address,
}
_BOOKING = re.compile(r"(?i)book|buch|boek|bok|r[eé][sz]er|pnr|lo[ck]a[tl]|confirm|prenot|[订予]")
_BETWEEN_LABELS = re.compile(r"(?:[\s/|.,()&*-]|\bs\b|\(\w{1,2}\))*")
_HINT = re.compile(r"\(\D*\)[\s:*]*")  # such as "(DD/MM/YYYY)"
_ODD_CELLS, _FURTHEST_CELL = 2, 7  # that a column may have between two values, within these heights
_LIKELY, _POSSIBLE = 0.5, 0.15  # that a value is a name, after the word "Name"


@dataclass(frozen=True, eq=False, repr=False)
class Label:
    cell: Cell
    announces: str
    rest: Cell | None
    """What follows it before the next gap or label."""
    is_prose: bool
    """It stands in a sentence."""

    @property
    def has_colon(self) -> bool:
        return self.cell.row.text.string[self.cell.end :].lstrip(" .*)\u2009").startswith(":")


def _grouped(text: str, found: list[Span], gaps: list[int]) -> list[Span]:
    """Translations that follow each other, as in "Surname / Nom", are one label."""
    groups: list[Span] = []
    for one in found:
        last = groups[-1] if groups else None
        joint = text[last.end : one.start] if last else ""
        is_parted = not last or any(last.end <= gap <= one.start for gap in gaps)
        if not last or is_parted or not _BETWEEN_LABELS.fullmatch(joint):
            groups.append(one)
        elif {last.label, one.label} == {spans.NAME, labels.MAYBE_NAME}:
            groups[-1] = Span(last.start, one.end, spans.NAME)
        elif last.label == one.label and (one.label != labels.MAYBE_NAME or "/" in joint):
            kind = spans.NAME if one.label == labels.MAYBE_NAME else one.label
            groups[-1] = Span(last.start, one.end, kind)
        else:
            groups.append(one)
    return groups


def _cell(row: Row, start: int, end: int) -> Cell | None:
    text = row.text.string[start:end]
    start, end = end - len(text.lstrip()), start + len(text.rstrip())
    return Cell(row, start, end) if re.search(r"[^\W_]", text) else None


def _is_prose(text: str, one: Span, start: int, end: int) -> bool:
    """By the words round it in its piece of the row, from `start` to `end`."""
    before, after = text[start : one.start], text[one.end : end].lstrip(" .*)\u2009")
    if after.startswith(":") or "(" in text[one.start : one.end]:
        return False
    is_translated = re.search(r"/\s?$", before) or after.startswith(("/", "("))
    if text[one.start] >= IDEOGRAPHS:  # which have no spaces to show where a word ends
        is_short = one.end - one.start == 1 or one.label == labels.MAYBE_NAME
        is_joined = before[-1:] >= IDEOGRAPHS or text[one.end : one.end + 1] >= IDEOGRAPHS
        return len(before) > 4 or (is_short and is_joined)
    is_preceded = re.search(r"[A-Za-zÀ-ž]{3}\W*$", before)
    is_in_sentence = text[one.start].islower() and re.search(r"[a-z]{2} ", before)
    return not is_translated and bool(is_preceded or is_in_sentence or re.match("[a-z]", after))


def _parted(row: Row) -> tuple[list[Label], list[Cell]]:
    """A row's labels, and its other cells."""
    text, gaps = row.text.string, breaks(row)
    found, cells = [], []
    for start, end in pairwise([0, *gaps, len(text)]):
        own = labels.labels(text[start:end])
        own = _grouped(text, [Span(s.start + start, s.end + start, s.label) for s in own], gaps)
        edges = [start, *(one.end for one in own)]
        prose = [_is_prose(text, one, edge, end) for one, edge in zip(own, edges, strict=False)]
        stops = [one.start for one, is_prose in zip(own, prose, strict=True) if not is_prose]
        cells.append(_cell(row, start, min(stops, default=end)))
        for one, is_prose in zip(own, prose, strict=True):
            rest = _cell(row, one.end, min((n for n in stops if n >= one.end), default=end))
            rest = None if rest and _HINT.fullmatch(rest.text) else rest
            found.append(Label(Cell(row, one.start, one.end), one.label, rest, is_prose))
            cells += [] if is_prose else [rest]
    return found, list(filter(None, cells))


@dataclass(eq=False, repr=False)
class Form:
    """A page, seen as labels and cells."""

    labels: list[Label]
    cells: list[Cell]
    _headings: set[Cell] = field(init=False)
    _sheet: Sheet = field(init=False)

    def __post_init__(self) -> None:
        headings = [label.cell for label in self.labels if not label.is_prose]
        self._headings, self._sheet = set(headings), Sheet([*self.cells, *headings])

    @classmethod
    def of(cls, rows: list[Row]) -> "Form":
        parts = [_parted(row) for row in rows]
        return cls([a for own, _ in parts for a in own], [b for _, own in parts for b in own])

    def _value(self, label: Label, cell: Cell | None) -> Cell | None:
        if cell is None or cell in self._headings:
            return None
        if boxed := BOXED.search(cell.text):
            is_valid = _SHAPES[label.announces]("".join(boxed[0].split()))
            return Cell(cell.row, cell.start + boxed.start(), cell.end) if is_valid else None
        place = _SHAPES[label.announces](cell.text)
        if not place and label.announces == spans.ADDRESS:  # a house may have a name
            words = re.findall(r"\b[A-Z]\w+", cell.text)
            place = values.name(cell.text) if len(words) + label.has_colon > 1 else None
        if not place and label.announces == spans.IDENTIFIER and _BOOKING.search(label.cell.text):
            place = values.letter_code(cell.text)
        return place and Cell(cell.row, cell.start + place[0], cell.start + place[1])

    def _first(self, label: Label, cells: list[Cell]) -> Cell | None:
        """A misread translation of the label may come first. Another label ends the search."""
        for cell in cells[:2]:
            if cell in self._headings and cell.row is not cells[-1].row:
                return None
            if value := self._value(label, cell):
                return value
        return None

    def _below(self, label: Label, is_valid: Callable[[Cell], bool]) -> Iterator[Cell]:
        """For as long as the column holds such values. An odd or empty cell does not end it."""
        value, seen = self._first(label, self._sheet.column(label.cell)), set[Row]()
        while value and value.row not in seen:
            seen.add(value.row)
            yield value
            lower = self._sheet.column(value, reach=_FURTHEST_CELL)[: 1 + _ODD_CELLS]
            cells = takewhile(lambda cell: cell not in self._headings, lower)
            found = (self._value(label, cell) for cell in cells)
            value = next((one for one in found if one and is_valid(one)), None)

    def _far_right(self, label: Label) -> list[Cell]:
        """As in a list whose values are set against the right margin."""
        cell = None if label.rest else self._sheet.right(label.cell, math.inf)
        return list(filter(None, [self._value(label, cell)]))

    def _day_month_year(self, label: Label) -> list[Cell]:
        """A date of birth in three fields, which may have headings of their own."""
        if label.announces != spans.BIRTH:
            return []
        firsts = (
            self._sheet.right(label.cell),
            *self._sheet.column(label.cell, reach=_FURTHEST_CELL)[:3],
        )
        for first in filter(None, firsts):
            cells = [first]
            while len(cells) < 3 and (following := self._sheet.right(cells[-1])):
                cells.append(following)
            place = values.birth_date(" ".join(cell.text for cell in cells))
            if place and place[0] == 0:
                return cells
        return []

    def _shaped(self, label: Label) -> list[Cell]:
        """Dates, numbers and addresses, whose shape says which neighbour is meant."""
        inline = self._value(label, label.rest)
        if label.is_prose and (label.announces == spans.ADDRESS or label.rest):
            return [inline] if inline and label.announces != spans.ADDRESS else []
        beside = inline or (
            None if label.rest else self._value(label, self._sheet.right(label.cell))
        )
        if beside and label.announces != spans.ADDRESS:
            return [beside]
        if label.announces == spans.ADDRESS:
            below = [] if beside else list(self._below(label, lambda _: False))
            return [beside] if beside else below or self._far_right(label)
        found = list(self._below(label, lambda _: True)) or self._day_month_year(label)
        return found or self._far_right(label) or list(filter(None, [self._above(label)]))

    def _above(self, label: Label) -> Cell | None:
        """Some forms print each label under its line. A name may belong to a label above it."""
        above = self._sheet.column(label.cell, -1)[:1]
        is_followed = label.rest and not label.rest.text.startswith("(")
        if label.has_colon or is_followed or not above:
            return None
        owner = self._sheet.column(above[0], -1)[:1]
        is_owned = _SHAPES[label.announces] is values.name and self._headings & {*owner}
        return None if is_owned else self._value(label, above[0])

    def _names(self, label: Label) -> list[Cell]:
        """Any word could be one, so the tagger chooses among the neighbours."""
        inline = self._value(label, label.rest)
        if label.is_prose or (
            label.has_colon and label.rest and label.cell.text == "name" and not inline
        ):
            return []
        is_sure = label.announces == spans.NAME or self._is_personal

        def chance(cell: Cell) -> float:
            is_asian = re.fullmatch(r"[\u2e80-\u9fff\s・]{2,9}", cell.text)
            is_boxed = BOXED.fullmatch(cell.text)
            return _LIKELY if is_asian or is_boxed else network.name_chance(cell.text)

        if inline and (label.has_colon or chance(inline) > _POSSIBLE):
            choices = [inline]
        else:
            beside = self._value(label, self._sheet.right(label.cell))
            below = list(self._below(label, lambda cell: chance(cell) >= _LIKELY))
            above = [cell for cell in [self._above(label)] if cell and chance(cell) > _POSSIBLE]
            others = [] if beside and label.has_colon else below + above
            others += self._far_right(label) if not beside else []
            choices = list(filter(None, [inline, beside, *others]))
        choices = [c for c in choices if label.announces == spans.NAME or not c.text.islower()]
        chances = list(map(chance, choices))
        least = min(max(chances, default=0), _LIKELY) if is_sure else _LIKELY
        floor = 0 if label.announces == spans.NAME else _POSSIBLE / 5
        return [
            cell for cell, own in zip(choices, chances, strict=True) if own >= max(least, floor)
        ]

    @property
    def _is_personal(self) -> bool:
        """It asks for things that only a person has."""
        own = (label.announces for label in self.labels if not label.is_prose)
        return not {spans.NAME, spans.BIRTH}.isdisjoint(own)

    def values(self) -> Iterator[tuple[Row, Span]]:
        for label in self.labels:
            if label.announces == labels.MAYBE_NAME and labels.is_numbered(label.cell.text):
                number = self._value(replace(label, announces=spans.IDENTIFIER), label.rest)
                if number and label.has_colon:
                    yield (
                        number.row,
                        Span(number.start, number.end, spans.IDENTIFIER, spans.LABELLED),
                    )
            if label.announces in _SHAPES:
                is_name = _SHAPES[label.announces] is values.name
                kind = spans.NAME if is_name else label.announces
                for cell in self._names(label) if is_name else self._shaped(label):
                    yield cell.row, Span(cell.start, cell.end, kind, spans.LABELLED)
