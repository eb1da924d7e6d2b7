"""Taking what the user wants left out of the items that were read, before overlapping ones merge.

An item is left whole or covered whole, so a longer one that holds the user's words stays covered.
"""

from collections.abc import Iterator
from itertools import permutations

from unsee.detectors.kind import Scene, Spared
from unsee.detectors.ocr.layout import Row
from unsee.detectors.pii.spans import Span

_MOST_ROWS = 5  # that the user's words are followed over, as for a firm's address

_Items = dict[Row, list[Span]]
_Item = tuple[Row, Span]


def _runs(run: list[Row]) -> Iterator[list[Row]]:
    """Each longest run of rows that starts so."""
    nexts = [row for row in run[-1].after if row not in run] if len(run) < _MOST_ROWS else []
    yield from [run] * (not nexts)
    for row in nexts:
        yield from _runs([*run, row])


def _places(rows: list[Row], spared: Spared) -> dict[Row, set[tuple[int, int]]]:
    """Of the user's words, counted from each row's start. They may go on beyond either end."""
    places: dict[Row, set[tuple[int, int]]] = {row: set() for row in rows}
    for run in (run for first in rows for run in _runs([first])):
        found, shift = list(spared(" ".join(row.text.string for row in run))), 0
        for row in run:
            places.setdefault(row, set()).update((a - shift, b - shift) for a, b in found)
            shift += len(row.text.string) + 1
    return places


def _is_within(row: Row, span: Span, places: set[tuple[int, int]]) -> bool:
    """Apart from punctuation that the item took in at its ends."""
    inked = [
        n for n, c in enumerate(row.text.string[: span.end]) if n >= span.start and c.isalnum()
    ]
    return bool(inked) and any(start <= inked[0] and inked[-1] < end for start, end in places)


def _pieces(found: _Items) -> Iterator[tuple[_Item, _Item]]:
    """Neighbours that may be parts of one longer item: in a row, or across a wrap."""
    for row, own in found.items():
        text = row.text.string
        for one, other in permutations(own, 2):
            is_next = one.end <= other.start and not text[one.end : other.start].strip(" -\u2009")
            if is_next and one.label == other.label:
                yield (row, one), (row, other)
        for one, after in ((one, after) for one in own for after in row.after):
            is_cut = row.is_full or not {"@", "-", "_"}.isdisjoint(text[-1] + after.text.string[0])
            for other in found.get(after, ()) if is_cut and one.end >= len(text) else ():
                if other.start == 0 and one.label == other.label:
                    yield (row, one), (after, other)


def _spared(found: _Items, spared: Spared) -> set[_Item]:
    places = _places(list(found), spared)
    left = {(row, s) for row, own in found.items() for s in own if _is_within(row, s, places[row])}
    pairs = [set(pair) for pair in _pieces(found)] if left else []
    while parted := [pair for pair in pairs if len(pair & left) == 1]:
        left = left.difference(*parted)
    return left


def without_exceptions(found: _Items, scene: Scene) -> _Items:
    """The items to cover. Every row stays a key."""
    found = {row: [s for s in own if s.label not in scene.excluded] for row, own in found.items()}
    left = _spared(found, scene.spared) if scene.spared else set()
    return {row: [span for span in own if (row, span) not in left] for row, own in found.items()}
