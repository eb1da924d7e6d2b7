"""The user's own words and patterns. They are secrets too, so messages give only their number."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import regex

from unsee.arrays import Array
from unsee.errors import UnseeError
from unsee.filters.text.layout import Row

_MOST_PATTERNS, _LONGEST = 10_000, 1_000
_PATIENCE = 2.0  # seconds for one regular expression on one row
_ANYWHERE, _FORGIVING = 5, 7  # letters from which words match inside others, and with one slip
_LOOKALIKES = str.maketrans("01l|58", "oiiisb")
_SYNTAX = regex.compile(r"[\\^$*+?{}\[\]|()]|\w\.\w")
_UNREADABLE = regex.compile(r"[\p{Cyrillic}\p{Greek}]{2}")  # it knows only a few, as symbols
_LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"


def _folded(text: str) -> tuple[str, list[int]]:
    """Letters and digits without case or accents, lookalikes made one, and where each was."""
    kept = [
        (plain, place)
        for place, character in enumerate(text)
        for plain in unicodedata.normalize("NFKD", character.casefold()).translate(_LOOKALIKES)
        if plain.isalnum()
    ]
    return "".join(plain for plain, _ in kept), [place for _, place in kept]


def _unaccented(text: str) -> str:
    """Of the same length."""
    bases = (unicodedata.normalize("NFD", c)[0] if regex.match(_LETTER, c) else c for c in text)
    return regex.sub(r"\s", " ", "".join(bases))


def _is_inside_word(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    is_camel = pair[:1].islower() and pair[1:].isupper()
    return regex.fullmatch(rf"{_LETTER}{{2}}|\d\d", pair) is not None and not is_camel


@dataclass(frozen=True, repr=False)
class _Pattern:
    words: str
    swapped: str
    """A name as lists give it, with the last first."""
    nearly: "regex.Pattern[str] | None"
    expression: "regex.Pattern[str] | None"

    def spans(self, text: str, folded: str, places: list[int]) -> Iterator[tuple[int, int]]:
        first = folded.find(self.words) if self.words else -1
        while first >= 0:
            start, end = places[first], places[first + len(self.words) - 1] + 1
            is_inside = _is_inside_word(text, start), _is_inside_word(text, end)
            is_split = text[start:end].strip().count(" ") > 0
            if (
                not any(is_inside)
                or (len(self.words) >= _ANYWHERE and not is_split)
                or len(self.words) > 9
            ):
                yield start, end
            first = folded.find(self.words, first + 1)
        if self.swapped and (first := folded.find(self.swapped)) >= 0:
            start, end = places[first], places[first + len(self.swapped) - 1] + 1
            if not (_is_inside_word(text, start) or _is_inside_word(text, end)):
                yield start, end
        half = len(self.words) // 2  # one slip leaves one half as it is
        if self.nearly and (self.words[:half] in folded or self.words[half:] in folded):
            for found in self.nearly.finditer(folded, overlapped=True):
                start, end = places[found.start()], places[found.end() - 1] + 1
                is_loose = text[start + 1].isspace() or text[end - 2].isspace()
                if not (is_loose or _is_inside_word(text, start) or _is_inside_word(text, end)):
                    yield start, end
        if self.expression:
            for found in self.expression.finditer(_unaccented(text), timeout=_PATIENCE):
                start, end = found.span()
                is_letter = end - start < 3 and _is_inside_word(text, start) | _is_inside_word(
                    text, end
                )
                if found[0].strip() and not is_letter:  # the rest of its word may be misread
                    rest = regex.match(r"(?:(?<=[A-Za-z0-9])[A-Za-z0-9]+)?", text, pos=end)
                    yield start, rest.end() if rest else end


@dataclass(frozen=True)
class Matcher:
    patterns: tuple[_Pattern, ...] = field(repr=False)
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, given: Iterable[str], alphabet: Iterable[str]) -> "Matcher":
        """Each is taken as plain words and, if it has the signs of one, as a regular expression."""
        patterns, warnings, readable = [], [], set(_folded("".join(alphabet))[0])
        for number, text in enumerate(given, 1):
            if number > _MOST_PATTERNS:
                raise UnseeError(f"there are more patterns than the limit of {_MOST_PATTERNS:,}")
            if not isinstance(text, str) or len(text) > _LONGEST:
                raise UnseeError(
                    f"pattern {number} must be text of {_LONGEST:,} characters at most"
                )
            words, expression = _folded(text)[0], None
            if _SYNTAX.search(text):
                with suppress(regex.error, ValueError, OverflowError, RecursionError):
                    if not regex.search(r"\{\d{4}", text):  # a long repeat takes minutes to compile
                        expression = regex.compile(_unaccented(text.strip()), regex.IGNORECASE)
                if expression is None:
                    warnings.append(
                        f"pattern {number} is no regular expression; it is taken as words"
                    )
                elif regex.search(r"[\\\[]", text):
                    words = words * (len(words) >= _ANYWHERE)  # \d+ is not the word "d"
            if not words and expression is None:
                raise UnseeError(f"pattern {number} has no letter or digit to look for")
            if not readable.issuperset(words) or _UNREADABLE.search(text):
                raise UnseeError(
                    f"pattern {number} has letters that the reader does not know; it reads Latin,"
                    " Chinese and Japanese writing, and the kind text covers any script"
                )
            parts = text.split()
            is_forgiving = len(words) >= _FORGIVING and min(map(len, parts)) > 2
            nearly = regex.compile(f"(?:{regex.escape(words)}){{e<=1}}") if is_forgiving else None
            patterns.append(
                _Pattern(
                    words, _folded("".join(parts[::-1]))[0] * (len(parts) == 2), nearly, expression
                )
            )
        return cls(tuple(patterns), tuple(warnings))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        folded = _folded(text)
        for number, pattern in enumerate(self.patterns, 1):
            try:
                yield from pattern.spans(text, *folded)
            except TimeoutError:
                raise UnseeError(f"pattern {number} takes too long to match") from None

    def find(self, rows: list[Row]) -> list[Array]:
        bars = []
        for row in rows:
            own = list(self.spans(row.text.string))
            bars += [bar for span in own for bar in row.text.outlines(*span)]
            seam = len(row.text.string)
            for after in row.after:
                for joint in (" ", "")[: 1 + row.is_full]:
                    text = row.text.joined(joint, after.text)
                    for start, end in self.spans(text.string):
                        is_new = not any(a <= start < b for a, b in own)
                        if start < seam and end > seam + len(joint) and is_new:
                            bars += text.outlines(start, end)
        return bars
