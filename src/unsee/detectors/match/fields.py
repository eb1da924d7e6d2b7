"""Telling whether a word is the value of a field, as on a card that has a name in two."""

import regex

from unsee.detectors.match.spelling import Span, unaccented
from unsee.detectors.ocr.layout import Row

_NAME_LABEL = regex.compile(
    r"(?:sur|fore|first|last|middle|given|family|vor|nach|familien|geburts|rufs?)?names?\b"
    r"|\b(?:vornamen|(?:pre)?noms?|nombres?|apellidos?|(?:cog|sobre)?nomes?|apelidos?|nazwisko"
    r"|imi(?:e|ona)|jmeno|prijmeni|(?:pre)?nume|soyadi|adi|\w*n(?:aam|amen|amn|avn|imi|imet))\b"
    r"|[姓氏名]",
    regex.IGNORECASE,
)
_LONGEST_LABEL, _MOST_WORDS = 60, 4


def _words(text: str) -> list[str]:
    return regex.findall(r"\p{L}{2,}", text)


def has_name_label(row: Row, span: Span) -> bool:
    """Whether it is among the first words after a label such as "Surname" or "Prénoms"."""
    text, (start, end) = row.text.string, span
    if text[start].islower() and len(_words(text[end:])) > 1:  # "Your name will appear here"
        return False
    if labels := list(_NAME_LABEL.finditer(before := unaccented(text[:start]))):
        return len(_words(before[labels[-1].end() :])) < _MOST_WORDS
    beside = (other.text.string for other in (row.before, row.above) if other)
    return len(_words(before)) < _MOST_WORDS and any(
        len(label) <= _LONGEST_LABEL and _NAME_LABEL.search(unaccented(label)) for label in beside
    )


def _others(row: Row, span: Span) -> list[str]:
    """The row's other words, apart from a label that ends in a colon."""
    text = row.text.string
    return _words(f"{regex.split('[:=]', text[: span[0]])[-1]} {text[span[1] :]}")


def stands_alone(row: Row, span: Span) -> bool:
    """Whether its row has only it, or a few words in capitals."""
    others = _others(row, span)
    return not others or (row.text.string[slice(*span)].isupper() and len(others) < _MOST_WORDS)


def is_among_names(row: Row, span: Span) -> bool:
    """Whether its row has only a few capitalised words, such as a title and a second name."""
    words = [row.text.string[slice(*span)], *_others(row, span)]
    return len(words) <= _MOST_WORDS and all(word[0].isupper() for word in words)
