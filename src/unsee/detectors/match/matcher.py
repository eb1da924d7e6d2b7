"""The user's own words and patterns. They are secrets too, so messages give only their number."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

import regex

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.detectors.match import fields, spelling
from unsee.detectors.match.spelling import ANYWHERE, Folded, Phrase, Span, is_whole
from unsee.detectors.ocr.layout import Row

_MOST_PATTERNS, _LONGEST = 10_000, 1_000
_PATIENCE = 2.0  # seconds for one regular expression on one row
_MOST_NAME_WORDS = 5
_SYNTAX = regex.compile(r"[\\^$*+?{}\[\]|()]|\w\.\w")
_UNREADABLE = regex.compile(r"[\p{Cyrillic}\p{Greek}]{2}")  # it knows only a few, as symbols
_RUN_TOGETHER = regex.compile(r"\p{L}\s?(?:/|<+)\s?\p{L}")
"""Tickets and passports part a name so, and run a title or a country into it."""
_BETWEEN_NAMES = regex.compile(r"[\W_]+(?:(?:\p{Lu}\p{L}*|van|von|de[lnr]?|d[aiu])[\W_]+){0,2}")
_OF_TWO_NAMES = regex.compile(r"\p{Ll}[,;]\s*\p{Lu}\p{L}+|\p{L}{2}[,;.]\s*$")


def _is_mention(text: str, span: Span, letters: int) -> bool:
    """Whether letters that follow each other are the words, and not there by chance."""
    found = text[slice(*span)].strip()
    return is_whole(text, span) or (letters >= ANYWHERE and " " not in found) or letters > 9


@dataclass(frozen=True, repr=False)
class _Pattern:
    phrases: tuple[Phrase, ...]
    """In the given order and, for a name, with each of its other words first."""
    words: tuple[tuple[Phrase, ...], ...]
    """The spellings of each word, if it may be a name."""
    expression: "regex.Pattern[str] | None"

    @classmethod
    def of(cls, text: str, expression: "regex.Pattern[str] | None") -> "_Pattern":
        words = regex.findall(r"[^\s,/<]+", text)
        is_name = 1 < len(words) <= _MOST_NAME_WORDS and not regex.search(r"[\\\[|]", text)
        orders = [words[n:] + words[:n] for n in range(len(words) if is_name else 1)]
        phrases = [phrase for order in orders for phrase in Phrase.spellings(order)]
        if expression and regex.search(r"[\\\[]", text):  # \d+ is not the word "d"
            phrases = [phrase for phrase in phrases if len(phrase.letters) >= ANYWHERE]
        apart = [word for word in words * is_name if regex.search(r"\p{L}{2}|\p{Han}", word)]
        return cls(tuple(phrases), tuple(tuple(Phrase.spellings([w])) for w in apart), expression)

    def _phrases_in(self, text: str, way: Folded) -> Iterator[Span]:
        for phrase in self.phrases:
            exact = list(phrase.exactly(way))
            for start, end in exact or phrase.nearly(text, way):
                if self.words and _RUN_TOGETHER.search(text[start:end]):
                    yield start, spelling.end_of_word(text, end)
            yield from (span for span in exact if _is_mention(text, span, len(phrase.letters)))
            yield from (span for span in phrase.nearly(text, way) if is_whole(text, span))

    def words_in(self, text: str, ways: list[Folded]) -> list[tuple[Span, int]]:
        """Each of its words that is there whole, with that word's number."""
        found = {
            (span, number)
            for number, spellings in enumerate(self.words)
            for phrase in spellings
            for way in ways
            for span in (*phrase.exactly(way), *phrase.nearly(text, way))
            if is_whole(text, span)
        }
        return sorted(found)

    def spans(self, text: str, ways: list[Folded]) -> Iterator[Span]:
        for way in ways:
            yield from self._phrases_in(text, way)
        for ((start, gap), one), ((last, end), other) in combinations(self.words_in(text, ways), 2):
            between = text[gap:last]  # a middle name, an initial or a title
            if one != other and _BETWEEN_NAMES.fullmatch(between):
                is_one_name = not _OF_TWO_NAMES.search(between) and not text[start].islower()
                yield from [(start, end)] * is_one_name
        if self.expression:
            for found in self.expression.finditer(spelling.unaccented(text), timeout=_PATIENCE):
                start, end = found.span()
                if found[0].strip() and (end - start >= 3 or is_whole(text, (start, end))):
                    yield start, spelling.end_of_word(text, end)  # the rest may be misread

    def in_fields(self, rows: dict[Row, list[Folded]]) -> Iterator[tuple[Row, Span]]:
        """The words of a name that a form or a card has in fields of their own."""
        found = [
            (row, span, number)
            for row, ways in rows.items()
            for span, number in self.words_in(row.text.string, ways)
        ]
        for row, span, number in found:
            has_partner = any(other != number for _, _, other in found)
            if fields.has_name_label(row, span) or (has_partner and fields.stands_alone(row, span)):
                yield row, span


@dataclass(frozen=True)
class Matcher:
    patterns: tuple[_Pattern, ...] = field(repr=False)
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, given: Iterable[str], alphabet: Iterable[str]) -> "Matcher":
        """Each is taken as plain words and, if it has the signs of one, as a regular expression."""
        patterns, warnings = [], []
        readable = set(spelling.folded("".join(alphabet))[0].letters)
        for number, text in enumerate(given, 1):
            if number > _MOST_PATTERNS:
                raise UnseeError(f"there are more patterns than the limit of {_MOST_PATTERNS:,}")
            if not isinstance(text, str) or len(text) > _LONGEST:
                raise UnseeError(
                    f"pattern {number} must be text of {_LONGEST:,} characters at most"
                )
            text, expression = unicodedata.normalize("NFC", text.strip()), None
            if _SYNTAX.search(text):
                with suppress(regex.error, ValueError, OverflowError, RecursionError):
                    if not regex.search(r"\{\d{4}", text):  # a long repeat takes minutes to compile
                        expression = regex.compile(spelling.unaccented(text), regex.IGNORECASE)
                if expression is None:
                    warnings.append(
                        f"pattern {number} is no regular expression; it is taken as words"
                    )
            patterns.append(pattern := _Pattern.of(text, expression))
            if not pattern.phrases and expression is None:
                raise UnseeError(f"pattern {number} has no letter or digit to look for")
            letters = "".join(phrase.letters for phrase in pattern.phrases)
            if not readable.issuperset(letters) or _UNREADABLE.search(text):
                raise UnseeError(
                    f"pattern {number} has letters that the reader does not know; it reads Latin,"
                    " Chinese and Japanese writing, and the kind text covers any script"
                )
        return cls(tuple(patterns), tuple(warnings))

    def spans(self, text: str) -> Iterator[Span]:
        ways = spelling.folded(text)
        for number, pattern in enumerate(self.patterns, 1):
            try:
                yield from pattern.spans(text, ways)
            except TimeoutError:
                raise UnseeError(f"pattern {number} takes too long to match") from None

    def _wrapped(self, row: Row, own: set[Span]) -> Iterator[Array]:
        seam = len(row.text.string)
        for after in row.after:
            for joint in (" ", "")[: 1 + row.is_full]:
                text = row.text.joined(joint, after.text)
                for start, end in self.spans(text.string):
                    is_new = not any(a <= start < b for a, b in own)
                    if start < seam and end > seam + len(joint) and is_new:
                        yield from text.outlines(start, end)

    def find(self, rows: list[Row]) -> list[Array]:
        found = {row: set(self.spans(row.text.string)) for row in rows}
        bars = [bar for row in rows for bar in self._wrapped(row, found[row])]
        ways = {row: spelling.folded(row.text.string) for row in rows}
        for pattern in self.patterns:
            for row, span in pattern.in_fields(ways):
                found[row].add(span)
        own = ((row, span) for row in rows for span in sorted(found[row]))
        return bars + [bar for row, span in own for bar in row.text.outlines(*span)]
