"""The user's own words and patterns. They are secrets too, so messages give only their number."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

import regex

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.detectors.match import fields, spelling
from unsee.detectors.match.spelling import ANY, ANYWHERE, Folded, Phrase, Span, is_whole
from unsee.detectors.ocr.layout import Row

_MOST_PATTERNS, _LONGEST = 10_000, 1_000
_PATIENCE = 2.0  # seconds for one regular expression on one row
_MOST_NAME_WORDS = 8
_PARTICLES = (
    "al bin da de del della den der di dos du el la las le los of ten ter the und van von y"
)
_SYNTAX = regex.compile(r"[\\^$*+?{}\[\]|()]|\w\.\w")
_UNREADABLE = regex.compile(r"[\p{Cyrillic}\p{Greek}]{2}")  # it knows only a few, as symbols
_MACHINE_NAME = regex.compile(r"[\p{Lu}\d]+(?:\s?(?:/|[<‹«]+)\s?[\p{Lu}\d]*)+")
"""Tickets and passports part a name so. They run words together, add a title, and cut it short."""
_BETWEEN_NAMES = regex.compile(r"[\W_]+(?:(?:\p{Lu}\p{L}*|van|von|de[lnr]?|d[aiu])[\W_]+){0,2}")
_OF_TWO_NAMES = regex.compile(r"\p{Ll}[,;]\s*\p{Lu}\p{L}+|\p{L}{2}[,;.]\s*$")


@cache
def _letters(alphabet: str) -> tuple[set[str], set[str]]:
    """Those that the reader knows, as they are and folded."""
    return set(alphabet), set(spelling.folded(alphabet)[0].letters + ANY)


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
    def of(cls, text: str, expression: "regex.Pattern[str] | None", known: set[str]) -> "_Pattern":
        """A Latin letter that the reader does not know, as in Vietnamese, may be read as any."""

        def spellings(words: list[str]) -> list[Phrase]:
            read = [
                regex.sub(r"\p{Latin}", lambda c: c[0] if c[0] in known else ANY, w) for w in words
            ]
            return list(dict.fromkeys(Phrase.spellings(words) + Phrase.spellings(read)))

        words = regex.findall(r"[^\s,/<]+", text)
        is_name = 1 < len(words) <= _MOST_NAME_WORDS and not regex.search(r"[\\\[|]", text)
        orders = [words[n:] + words[:n] for n in range(len(words) if is_name else 1)]
        phrases = [phrase for order in orders for phrase in spellings(order)]
        if expression and regex.search(r"[\\\[]", text):  # \d+ is not the word "d"
            phrases = [phrase for phrase in phrases if len(phrase.letters) >= ANYWHERE]
        parts = [part for word in words * is_name for part in word.split("-")]
        parts = [part for part in parts if regex.search(r"\p{L}{2}|\p{Han}", part)]
        telling = [part for part in parts if part.lower() not in _PARTICLES.split()]
        parts = telling if len(telling) > 1 else parts  # Le is a surname too
        # The reader may run two words of a field together.
        apart = (spellings([one]) + spellings(parts[n : n + 2]) for n, one in enumerate(parts))
        return cls(tuple(phrases), tuple(map(tuple, apart)), expression)

    def _phrases_in(self, text: str, way: Folded) -> Iterator[Span]:
        for phrase in self.phrases:
            exact = list(phrase.exactly(way))
            yield from (span for span in exact if _is_mention(text, span, len(phrase.letters)))
            for span in phrase.nearly(text, way):
                if is_whole(text, span) or (not exact and _MACHINE_NAME.fullmatch(text, *span)):
                    yield span

    def _machine_words(self, text: str, ways: list[Folded]) -> Iterator[tuple[Span, set[int]]]:
        """From a word of it to the end of a ticket's or passport's name, and the words in that."""
        for name in _MACHINE_NAME.finditer(text) if self.words else ():
            found = [
                (start, number)
                for number, spellings in enumerate(self.words)
                for phrase in spellings
                for way in ways
                for start, end in [*phrase.exactly(way)] or phrase.nearly(text, way)
                if name.start() <= start and end <= name.end()
            ]
            end = name.start() + len(regex.sub(r"\W+$", "", name[0]))
            last = spelling.folded(regex.split(r"\W+", text[name.start() : end])[-1])[0].letters
            cut_short = {
                number
                for number, spellings in enumerate(self.words)
                if any(phrase.letters.startswith(last[:3]) for phrase in spellings)
            }
            if found:
                yield (min(found)[0], end), {number for _, number in found} | cut_short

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
        yield from (span for span, words in self._machine_words(text, ways) if len(words) > 1)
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

    def in_fields(
        self, rows: dict[Row, list[Folded]], need_more: Callable[[], None]
    ) -> Iterator[tuple[Row, Span]]:
        """The words of a name that a form or a card has in fields of their own."""
        found, alone = [], []
        for row, ways in rows.items():
            text = row.text.string
            own = [(row, span, number) for span, number in self.words_in(text, ways)]
            machine = self._machine_words(text, ways) if "<" in text else ()
            parts = [(row, span, min(words)) for span, words in machine if len(words) == 1]
            found += own + parts
            alone += [one for one in own if fields.stands_alone(row, one[1])] + parts
        for row, span, number in found:
            is_alone = (row, span, number) in alone
            if fields.has_name_label(row, span):
                yield row, span
            elif is_alone or fields.is_among_names(row, span):
                if any(other != number for _, _, other in (found if is_alone else alone)):
                    yield row, span
                elif not any(other != number and there is row for there, _, other in found):
                    need_more()


@dataclass(frozen=True)
class Matcher:
    patterns: tuple[_Pattern, ...] = field(repr=False)
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, given: Iterable[str], alphabet: Iterable[str]) -> "Matcher":
        """Each is taken as plain words and, if it has the signs of one, as a regular expression."""
        patterns, warnings = [], []
        known, readable = _letters("".join(alphabet))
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
            patterns.append(pattern := _Pattern.of(text, expression, known))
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

    def find(self, rows: list[Row], need_more: Callable[[], None]) -> list[Array]:
        """`need_more` is called for a word whose partner may be on the rest of the page."""
        found = {row: set(self.spans(row.text.string)) for row in rows}
        bars = [bar for row in rows for bar in self._wrapped(row, found[row])]
        ways = {row: spelling.folded(row.text.string) for row in rows}
        for pattern in self.patterns:
            for row, span in pattern.in_fields(ways, need_more):
                found[row].add(span)
        own = ((row, span) for row in rows for span in sorted(found[row]))
        return bars + [bar for row, span in own for bar in row.text.outlines(*span)]
