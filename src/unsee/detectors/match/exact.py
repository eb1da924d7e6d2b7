"""The user's words that are to stay in view. A loose match here would leave someone else's name."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unsee.detectors.match import spelling
from unsee.detectors.match.spelling import Folded, Span
from unsee.detectors.ocr.reader import THIN

_TYPOGRAPHY = str.maketrans("‘’´`“”–—‐", "''''\"\"---")  # noqa: RUF001


def _signs(text: str) -> Folded:
    """All but spaces and accents. Punctuation counts: 10.1.11.1 is not 10.11.1.1."""
    kept = [
        (sign, place)
        for place, one in enumerate(text.translate(_TYPOGRAPHY))
        for sign in spelling.plain(one, {})
        if not sign.isspace() and not unicodedata.combining(sign)
    ]
    return Folded("".join(sign for sign, _ in kept), tuple(place for _, place in kept))


def _is_parted(text: str, signs: Folded, index: int) -> bool | None:
    """Whether a space parts this letter from the one before. None if it may be either way."""
    start, end = signs.places[index - 1], signs.places[index]
    pair, between = spelling.unaccented(text[start] + text[end]), text[start + 1 : end]
    if not (pair.isascii() and pair.isalpha()) or THIN in between:
        return None
    if any(map(str.isspace, between)):
        return True
    return None if pair[0].islower() and pair[1].isupper() else False


@dataclass(frozen=True, repr=False)
class Phrases:
    phrases: tuple[tuple[str, Folded], ...]

    @classmethod
    def of(cls, given: Iterable[str]) -> "Phrases":
        return cls(tuple((text, _signs(text)) for text in given))

    def __call__(self, text: str) -> Iterator[Span]:
        """Where they stand as whole words, apart from case, accents and lookalikes."""
        read = _signs(text)
        for phrase, signs in self.phrases:
            first, length = -1, len(signs.letters)
            while (first := read.letters.find(signs.letters, first + 1)) >= 0:
                span = read.span(first, first + length)
                is_spaced_alike = not any(
                    {_is_parted(phrase, signs, n), _is_parted(text, read, first + n)}
                    == {True, False}
                    for n in range(1, length)
                )
                if is_spaced_alike and not any(spelling.is_inside_word(text, end) for end in span):
                    yield span
