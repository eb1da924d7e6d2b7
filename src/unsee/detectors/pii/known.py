"""Values that were found once, and the other places where they stand. They are only in memory."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unsee.detectors.match import spelling
from unsee.detectors.pii import dates, machine, spans
from unsee.detectors.pii.forms.labels import shortened
from unsee.detectors.pii.spans import Span
from unsee.detectors.pii.tagger import network

_WORD = re.compile(r"[^\W_\u2e80-\u9fff]+")
_ASIAN = re.compile(r"[\u2e80-\u9fff](?:\s?[\u2e80-\u9fff])+")
_NOT_NAMES = "mr mrs ms miss mstr dr herr frau mme the and von van der den del los las des dos none"
_TITLE = re.compile(r"(?:mrs?|ms|miss|mstr)$")
_FORGIVING = 7  # characters from which a value is known with one slip
_END = 4  # characters at either end, by which a code is looked up


def _ways(text: str) -> list[str]:
    return [way.letters for way in spelling.folded(text)]


class Known:
    def __init__(self) -> None:
        self._words: set[str] = set()
        self._nearly: set[str] = set()
        self._beginnings: set[str] = set()
        self._days: set[dates.Day] = set()
        self._labels: dict[str, str] = {}
        self._by_ends: dict[str, set[str]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._words) + len(self._beginnings) + len(self._days) + len(self._labels)

    def _add_code(self, label: str, text: str) -> None:
        for code in _ways(text):
            self._labels.setdefault(code, label)
            for end in {code[:_END], code[-_END:]}:
                self._by_ends[end].add(code)

    def add(self, label: str, text: str) -> None:
        """Values that could be anything, such as a short number or a plain word, are not kept."""
        if label == spans.BIRTH:
            self._days.update(day for *_, days in dates.dates(text) for day in days)
        elif label == spans.NAME:
            words = [word for word in _WORD.findall(text) if not word.isdigit() and len(word) > 1]
            for word in (word for word in words if word.lower() not in _NOT_NAMES.split()):
                for way in _ways(word):
                    self._words.add(way)
                    self._nearly |= shortened(way) if len(way) >= _FORGIVING else set()
                    if len(way) > 3 and text.endswith(word + machine.CUT):
                        self._beginnings.add(way)
            for name in _ASIAN.findall(text):
                self._add_code(label, name)
        elif len(set(plain := re.sub(r"[\W_]", "", text))) > 1:
            least = 5 + plain.isdigit()
            if label == spans.CREDENTIAL:
                least = 4 if plain.isdigit() else 5 + network.is_common(plain)
            elif plain.isalpha() and network.is_common(plain):
                return
            if len(plain) >= least:
                self._add_code(label, text)

    def _is_name(self, way: str) -> bool:
        """Tickets run a name's words together, and add a title."""
        way = way if way in self._words else _TITLE.sub("", way)
        splits = ((way[:n], way[n:]) for n in range(3, len(way) - 2))
        return (
            way in self._words
            or (len(way) >= _FORGIVING and not self._nearly.isdisjoint(shortened(way)))
            or any(first in self._words and second in self._words for first, second in splits)
            or any(way[:n] in self._beginnings for n in range(4, len(way)))
        )

    def _names(self, text: str) -> Iterator[Span]:
        words = [w for w in _WORD.finditer(text) if any(map(self._is_name, _ways(w[0])))]
        for word in words:
            is_paired = any(
                0 < max(w.start() - word.end(), word.start() - w.end()) < 4 for w in words
            )
            is_plain = word[0].islower() and network.is_common(word[0])  # "will", "brown"
            if is_paired or not (is_plain or len(word[0]) < 3 or word[0].isdigit()):
                yield Span(*word.span(), spans.NAME, spans.POSSIBLE)

    def _codes(self, text: str) -> Iterator[Span]:
        way = spelling.folded(text)[0]
        pieces = (
            (n, way.letters[n : n + size]) for n in range(len(way.letters)) for size in (2, 3, _END)
        )
        for place, code in (
            (n, code) for n, piece in pieces for code in self._by_ends.get(piece, ())
        ):
            for start in {place, max(place + _END - len(code), 0)}:
                there = way.letters[start : start + len(code)]
                if len(there) < len(code):
                    continue
                span, slips = way.span(start, start + len(code)), sum(map(str.__ne__, there, code))
                is_whole = spelling.is_whole(text, span)
                if (slips == 0 and (is_whole or len(code) > _FORGIVING)) or (
                    slips == 1 and is_whole and len(code) > _FORGIVING
                ):
                    yield Span(*span, self._labels[code], spans.POSSIBLE)

    def spans(self, text: str) -> Iterator[Span]:
        yield from self._names(text) if self._words else ()
        yield from self._codes(text) if self._labels else ()
        for start, end, days in dates.dates(text) if self._days else ():
            if days & self._days:
                yield Span(start, end, spans.BIRTH, spans.POSSIBLE)
