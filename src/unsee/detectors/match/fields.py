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
    before = unaccented(row.text.string[: span[0]])
    if labels := list(_NAME_LABEL.finditer(before)):
        return sum(not word.islower() for word in _words(before[labels[-1].end() :])) < 3 and (
            len(_words(before[labels[-1].end() :])) < 2 or not row.text.string[span[0]].islower()
        )
    beside = (other.text.string for other in (row.before, row.above) if other)
    return len(_words(before)) < _MOST_WORDS and any(
        len(text) <= _LONGEST_LABEL and _NAME_LABEL.search(unaccented(text)) for text in beside
    )


def stands_alone(row: Row, span: Span) -> bool:
    """Whether its row, after any label or number, has only it or a few words in capitals."""
    text = row.text.string
    others = _words(f"{regex.split('[:=]', text[: span[0]])[-1]} {text[span[1] :]}")
    in_capitals = text[slice(*span)].isupper() and len(others) < _MOST_WORDS
    return not others or in_capitals
