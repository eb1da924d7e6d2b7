"""The MICR line of a cheque, which holds the numbers of the bank, the account and the cheque.

The reader does not know the E-13B typeface. It drops the four signs or gives them as colons,
quotes, bars or ones, and it misreads digits. So the line is known by its make-up and covered whole.
"""

import re
from collections.abc import Iterator

from stdnum.us import rtn

from unsee.detectors.ocr.layout import Row
from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_SIGN = r"[⑆-⑉:;\"'”“’‘■▪·•]"
_TRANSIT = re.compile(r"[⑆-⑉]|:\s?\d{9}[1|]?\s?:")
_BETWEEN_SIGNS = re.compile(rf"{_SIGN}[1|\s]?(\d[\d\s-]{{4,}}){_SIGN}")
_WORDING = re.compile(
    r"(?i)pay\s?to\s?the|^(?:to\s?)?(?:the\s?)?order\s?of|\bor\s?(?:bearer|order)\b|payee\s?only"
    r"|payez\s?contre|[aà]\s?l.ordre\s?de|p[aá]guese|pague\s?por\s?este|questo\s?assegno|diesen\s?scheck"
    r"|/100\W*dollars|^dollars$|^memo$|^rupees"
)
"""What only a cheque says."""


def _is_figures(text: str) -> bool:
    """Mostly digits, with no word, date, time or amount among them."""
    inked = re.sub(r"\s", "", text)
    is_other = re.search(
        r"[a-z]{4}|[$€£/]|\d[.,]\d\d(?!\d)|\d,\d{3}|(?<!\d)\d\d?:\d\d(?!\d)|^\+|\d{3}[-)]\s?\d{3}-\d{4}$",
        text,
    )
    return not is_other and len(spans.digits(spans.numeric(text))) >= 0.55 * len(inked)


def _is_routing(number: str) -> bool:
    return re.match(r"0[1-9]|1[0-2]|2[1-9]|3[0-2]", number) is not None and rtn.is_valid(number)


def is_micr(text: str, is_on_cheque: bool) -> bool:
    numeric = spans.numeric(text)
    count, groups = len(spans.digits(numeric)), re.findall(r"\d+", numeric)
    if count < 9 or not _is_figures(text) or re.search(r"[{}=]|\",|\":", text):
        return False
    if _TRANSIT.search(numeric) or (count >= 15 and _BETWEEN_SIGNS.search(numeric)):
        return True
    is_led = len(groups) == 3 and len(groups[0]) == 9 and _is_routing(groups[0])
    if is_led and len(groups[1]) >= 6 and 3 <= len(groups[2]) <= 6:
        return True
    return is_on_cheque and count >= 15


def micr_lines(rows: list[Row]) -> Iterator[tuple[Row, Span]]:
    """With the fields that stand apart on the same line."""
    is_cheque = any(_WORDING.search(row.text.string) for row in rows)
    figures = [row for row in rows if _is_figures(row.text.string)]
    for row in figures:
        if len(row.text.string) < 9:
            continue
        box = row.main.box
        places = {other: box.local(other.ends) / box.height for other in figures}
        line = [
            other
            for other, ends in places.items()
            if other is row or (abs(ends[:, 1].mean()) < 0.7 and abs(ends[:, 0]).min() < 24)
        ]
        line.sort(key=lambda other: places[other][0, 0])
        whole = " ".join(other.text.string for other in line)
        if is_micr(row.text.string, is_cheque) or is_micr(whole, is_cheque):
            yield from ((one, Span(0, len(one.text.string), spans.IDENTIFIER)) for one in line)
