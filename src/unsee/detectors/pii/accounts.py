"""Card numbers and IBANs.

A checksum cannot be required: one misread digit breaks it, and the rest still gives the number
away. So the shape decides, and the checksum only admits numbers of an unusual shape.
"""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import iban, luhn, numdb

from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_RUN = re.compile(r"[0-9]+(?:(?: {1,3}| ?[-.·_?,:'/] ?|[A-Za-z])[0-9]+)*")
_STRAY = re.compile(r"\b(?=\w{4})\d*[A-Za-z]\d*\b")
"""A group in which one digit was read as a letter unlike any digit."""
_UUID = re.compile(r"\w{8}-\w{4}-\w{4}-\w{4}-\w{12}")
_DIGITS = re.compile("[0-9]+")
_AMEX_SLIPS = ("34", "37")
CARD_LABEL = (
    r"card|cc|pan|visa|master ?card|amex|american express|credit|debit|(?:kredit)?karten?|carte"
    r"|tarjeta|carta|cart[aã]o|kaart|卡|カード"
)
IBAN_LABEL = "[i1l]ban"
_NATIONAL_SCHEMES = ("81", "82", "8600", "9112", "9704", "9792", "9860")
"""RuPay and UnionPay, Uzcard, Belkart, Napas, Troy and Humo."""
_MASKED = re.compile(
    r"(?<![\w*])(?:(?:\d{4}[ -]?(?:\d\d)?)?(?:[*xX•●#][ -]{0,2}){6,13}|(?:[*•●] ?){4})\d{4}(?!\d)"
)
_IBAN_START = re.compile(r"(?=([A-Z0-9]{2}) ?[0-9OIlSB]{2})", re.IGNORECASE)


def _is_issued(number: str) -> bool:
    """Many barcodes begin with 8 or 9, as cards of national schemes do, but none has 16 digits."""
    return number[0] in ("2345689" if len(number) == 16 else "23456") and luhn.is_valid(number)


def _is_one_off(number: str) -> bool:
    """Some card differs in one digit at most. Any other digit can mend the checksum."""
    if number.startswith((*"23456", *_NATIONAL_SCHEMES)):
        return True
    return any(luhn.is_valid(first + number[1:]) for first in "23456")


def _has_card_shape(groups: list[str]) -> bool:
    """In fours, or as American Express and Diners group them, with one slip of the reader's."""
    sizes = [len(group) for group in groups]
    if all(re.fullmatch(r"(19|20)\d\d", group) for group in groups):
        return False
    if len(sizes) == 3 and sum(abs(a - b) for a, b in zip(sizes, (4, 6, 5), strict=True)) <= 1:
        return True
    in_fours = sum(size for size in sizes if size % 4 == 0)
    if sizes in ([10, 5], [4, 11], [4, 4, 4, 4, 3]):
        return True
    return 2 <= len(sizes) <= 5 and 15 <= sum(sizes) <= 17 and in_fours >= 12 and sizes[0] >= 3


def _certainty(groups: list[str], joints: list[str], is_labelled: bool, is_other: bool) -> int:
    number, sizes = "".join(groups), [len(group) for group in groups]
    odd = [joint for joint in joints if joint.strip(" -")]
    has_shape = _has_card_shape(groups) and (len(odd) <= 1 or set(sizes) == {4})
    is_regular = not odd and (min(sizes[:-1], default=4) >= 3 or max(sizes) <= 2)
    if 13 <= len(number) <= 19 and (is_regular or has_shape) and _is_issued(number):
        is_usual = len(number) == 16 or (len(number) > 13 and not is_other)
        if has_shape or is_labelled or (is_usual and (len(sizes) == 1 or len(number) == 16)):
            is_whole = len(number) == 16 or number[0] == "3"  # one in ten of any stretch passes
            return spans.CHECKED if is_whole else spans.SHAPED
    if is_other:
        return 0
    if not is_labelled and all(group.endswith("0") for group in groups) and len(groups) > 3:
        return 0  # round figures in a table
    if has_shape and (is_labelled or len(number) != 16 or number[0] in "89" or _is_one_off(number)):
        return spans.SHAPED
    if is_labelled and len(odd) <= 1 and not {"/", ".", ",", ":"} & set(odd):
        return spans.LABELLED
    if (len(sizes) > 2 and not (is_regular and max(sizes) == 1)) or {".", ","} & set(odd):
        return 0
    if len(number) == 16:
        return spans.POSSIBLE * _is_one_off(number)
    if len(number) == 14:
        return spans.POSSIBLE * (number[:2] in ("30", "34", "36", "37", "38"))
    has_prefix = re.match(r"4|5[1-5]|3[47]|6011", number) is not None
    is_amex = len(number) == 15 and any(luhn.is_valid(n + number[2:]) for n in _AMEX_SLIPS)
    return spans.POSSIBLE * (15 <= len(number) <= 17 and (has_prefix or is_amex))


def _readings(text: str, numeric: str, groups: list[re.Match[str]]) -> Iterator[Span]:
    """Every stretch of these groups of digits that may be a card's number."""
    for first, group in enumerate(groups):
        count, start = 0, group.start()
        for last in range(first, min(first + 20, len(groups))):
            count, end = count + len(groups[last][0]), groups[last].end()
            if not 12 <= count <= 20:
                continue
            own = [group[0] for group in groups[first : last + 1]]
            joints = re.findall("[^0-9]+", numeric[start:end])
            labels = (
                spans.follows(words, text, start) for words in (CARD_LABEL, spans.OTHER_NUMBER)
            )
            certainty = _certainty(own, joints, *labels)
            before, after = numeric[max(start - 2, 0) : start], numeric[end : end + 2]
            is_inside = re.search(r"[A-Za-z]$|\d\.", before) or re.match(r"[A-Za-z]|\.\d", after)
            if first == last and re.fullmatch(r"\d\.", before):  # the tail of a fraction
                continue
            is_in_hash = is_inside and any(joint.strip() for joint in joints)
            if certainty >= (spans.CHECKED if is_in_hash else spans.LABELLED if is_inside else 1):
                yield Span(start, end, spans.CARD, certainty)


def cards(text: str) -> Iterator[Span]:
    numeric = spans.numeric(_UUID.sub("_" * 36, text))
    mended = _STRAY.sub(lambda group: re.sub("[A-Za-z]", "0", group[0]), numeric)
    yield from _cards(text, numeric)
    if mended != numeric:
        yield from _cards(text, mended)


def _cards(text: str, numeric: str) -> Iterator[Span]:
    for run in _RUN.finditer(numeric):
        found = list(_readings(text, numeric, list(_DIGITS.finditer(numeric, *run.span()))))
        whole = [s for s in found if s.certainty >= spans.SHAPED and s.end - s.start > 14]
        for span in found:  # a shape says where a number ends among other digits
            if span.certainty >= spans.SHAPED or not any(map(span.overlaps, whole)):
                yield span
    for masked in _MASKED.finditer(numeric):
        yield Span(*masked.span(), spans.CARD, spans.POSSIBLE)


@cache
def _iban_length(country: str) -> int:
    """0 for a country without IBANs."""
    layout = numdb.get("iban").info(country)[0][1].get("bban", "")
    return sum(map(int, re.findall(r"(\d+)!", layout)), 4) if layout else 0


def _exact_iban(text: str, start: int) -> Span | None:
    """One with the right length and checksum, whatever words it touches."""
    length = _iban_length(text[start : start + 2]) if text[start : start + 2].isupper() else 0
    found = length and re.compile(rf"(?:\s?[A-Z0-9]){{{length}}}").match(text, start)
    if found and iban.is_valid(re.sub(r"\s", "", found[0]), check_country=False):
        return Span(*found.span(), spans.IBAN, spans.CHECKED)
    return None


def ibans(text: str) -> Iterator[Span]:
    for found in _IBAN_START.finditer(text):
        start, is_labelled = found.start(), spans.follows(IBAN_LABEL, text, found.start())
        if exact := _exact_iban(text, start):
            yield exact
            continue
        if not is_labelled and text[start - 1 : start].isalnum():
            continue
        country = found[1].replace("l", "I").upper().translate(str.maketrans("0158", "OISB"))
        length = 0 if found[1].isdigit() else _iban_length(country)
        if not (length or is_labelled):
            continue
        body = re.compile(r"[A-Za-z0-9]+(?:[ \u2009-]{1,2}[A-Za-z0-9]+)*").match(text, start)
        words = list(re.compile("[A-Za-z0-9]+").finditer(text, *body.span())) if body else []
        choices, number = [], ""
        for word in words:
            if word[0].isalpha() and (len(word[0]) > 4 or word[0].islower()) and len(number) > 8:
                break
            number += word[0]
            if 14 <= len(number) <= 35:
                choices.append((abs(len(number) - (length or 35)), -word.end(), number))
        if not choices:
            continue
        slip, end, number = min(choices)
        is_numeric = 2 * len(spans.digits(spans.numeric(number))) > len(number)
        is_written = found[1].isupper() or is_labelled or len(words) > 3
        if iban.is_valid(number, check_country=False):
            yield Span(start, -end, spans.IBAN, spans.CHECKED)
        elif is_numeric and is_written and (slip <= 2 or is_labelled):
            yield Span(start, -end, spans.IBAN, spans.POSSIBLE if slip else spans.SHAPED)
