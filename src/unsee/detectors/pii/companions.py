"""What stands beside a card's number: its expiry date, its holder and its security code."""

import math
import re
from collections.abc import Iterator

import numpy as np

from unsee.core.arrays import Array
from unsee.detectors.ocr.layout import Row
from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_CODE_LABEL = r"c[vyw]{2}2?|cw|cvc2?|csc|cid|cvn|ccv|(?:security|sec\.?|verification|card)[ _]?code"
_EXPIRY_LABEL = r"exp\w*(?:[ _.]*date)?|valid\W*(?:thru|through|until|to|from)?|thru|good|mm\W*yy"
_HOLDER_LABEL = re.compile(
    r"(?i)(?:name\W*on\W*(?:the\W*)?card|(?:card\W*)?holder(?:\W*s?\W*name)?|(?<![a-z])name)"
    r"[\s:=\"']++(?!(?-i:and|or|of|if|as|is|shown)\b)"
)
_CODE = re.compile(r"(?<![\w/.,:$€£#-])\d{3,4}(?![\w/%-]|[.,:]\d)")
_DATE = re.compile(r"(?<![\d/.-])(?:[01]?\d ?/ ?|[01]\d[-.|17])(?:20)?\d\d(?![\d/]|[.-]\d)")
_NAME = re.compile(r"(?:[^\W\d_](?:[^\W_]|['.-])*)(?:[ \u2009/]{1,2}[^\W_](?:[^\W_]|['.-])*){0,4}")
_PRINTED = re.compile(
    r"(?i)\b(?:\w*bank|visa|master\s?card|maestro|amex|american|express|discover|diners|unionpay"
    r"|debit|credit|prepaid|cards?|card\s?holder|va[l1][il1]?[do](?:thru|from)?|th[ra]u|from|end"
    r"|exp(?:iry|ires|iration)?|month|year|member|since|platinum|premium|business|signature"
    r"|authori[sz]ed|rewards|name|number|date|code|cv[vc]|security|pay|payment|billing|address"
    r"|total|order|save|submit|cancel)\b"
)


def security_codes(text: str) -> Iterator[Span]:
    """Those with a label, which need no number beside them."""
    for found in re.finditer(r"(?<!\d)\d{3,4}(?![\d/])", spans.numeric(text)):
        if spans.follows(_CODE_LABEL, text, found.start()):
            yield Span(*found.span(), spans.SECURITY_CODE)


def labelled(text: str) -> Iterator[Span]:
    """For a picture that has a card's number somewhere."""
    for found in _DATE.finditer(spans.numeric(text)):
        if spans.follows(_EXPIRY_LABEL, text, found.start()):
            yield Span(*found.span(), spans.EXPIRY)
    for found in re.finditer(r"(?i)exp\w*\W*(?:month|year)\W*(\d{1,4})\b", text):
        yield Span(*found.span(1), spans.EXPIRY)
    for label in _HOLDER_LABEL.finditer(text):
        if (name := _NAME.match(text, label.end())) and (
            end := _before_print(name)
        ) > name.start() + 2:
            yield Span(name.start(), end, spans.HOLDER)


def _before_print(name: re.Match[str]) -> int:
    """Where a name ends: at the first word that cards and forms print themselves."""
    printed = _PRINTED.search(name[0])
    own = re.sub(r"\S*$", "", name[0][: printed.start()]) if printed else name[0]
    return name.start() + len(own.rstrip())


def _names(text: str) -> Iterator[Span]:
    for name in _NAME.finditer(text):
        own = text[name.start() : (end := _before_print(name))]
        words, rest = own.split(), text[: name.start()] + text[end:]
        is_capital = sum(map(str.isupper, own)) > 0.75 * sum(map(str.isalpha, own))
        is_titled = (
            len(words) > 1
            and words[0][0].isupper()
            and (words[-1][0].isupper() or words[-1][0] == "l")
        )
        is_alone = not re.sub(r"[\W_]", "", _PRINTED.sub("", _CODE.sub("", _DATE.sub("", rest))))
        is_brand = re.match(r"(?i)\s*\w*bank", text[end:]) is not None
        if (
            sum(map(str.isalpha, own)) >= 5
            and (is_capital or is_titled)
            and is_alone
            and not is_brand
        ):
            is_usual = is_capital and len(words) > 1
            yield Span(
                name.start(), end, spans.HOLDER, spans.SHAPED if is_usual else spans.POSSIBLE
            )


def nearby(
    home: Row, number: Array, rows: list[Row], has_holder: bool
) -> Iterator[tuple[Row, Span]]:
    """Those without a label that lie where a card round this number's outline would."""
    box = home.main.box
    low, high = box.local(number).min(axis=0), box.local(number).max(axis=0)
    width, names = max(high[0] - low[0], 9 * box.height), []
    for row in rows:
        if math.cos(row.main.box.angle - box.angle) < 0.9:
            continue
        (left, _), (right, _) = ends = (box.local(row.ends) - (low[0], 0)) / width
        drop = ends[:, 1].mean() - np.clip(ends[:, 1].mean(), low[1] / width, high[1] / width)
        if right < -0.1 or left > 1.35 or not -0.6 < drop < 0.6:
            continue
        is_on_card = row.lies_with(home)
        text, numeric = row.text.string, spans.numeric(row.text.string)
        dates = [found for found in _DATE.finditer(numeric) if "/" in found[0]]
        if not dates and is_on_card and abs(drop) < 0.35 and len(_PRINTED.sub("", text)) < 9:
            dates = [found for found in _DATE.finditer(numeric) if "." not in found[0]]
        yield from ((row, Span(*found.span(), spans.EXPIRY)) for found in dates)
        is_bare = not re.search(r"[^\W\d]{2}", _PRINTED.sub("", numeric))
        label = row.before.text.string if row.before else ""
        is_bare &= not spans.follows(spans.OTHER_NUMBER, label, len(label))
        if (row is home or dates or (is_bare and is_on_card)) and abs(drop) < 0.45:
            yield from (
                (row, Span(*c.span(), spans.SECURITY_CODE)) for c in _CODE.finditer(numeric)
            )
        is_aligned = abs(left) < 0.12 and 0 < drop < 0.45
        if not has_holder and left > -0.25 and right < 1.5 and (is_on_card or is_aligned):
            for span in _names(text):
                doubt = (
                    abs(drop)
                    + (drop < 0)
                    + min(abs(left), abs(left + right - 1))
                    + (not is_on_card)
                )
                is_usual = 0 < drop < 0.45 and (span.certainty == spans.SHAPED or is_aligned)
                names.append((doubt - 0.15 * span.certainty, row, span, is_usual and is_on_card))
    names.sort(key=lambda name: name[0])
    for rank, (_, row, span, is_usual) in enumerate(names):
        if rank == 0 or is_usual:
            yield row, span
