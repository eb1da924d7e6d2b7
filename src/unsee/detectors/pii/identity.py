"""The machine-readable lines of passports and identity cards, and US social security numbers."""

import re
from collections.abc import Iterator

from stdnum.us import ssn

from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_MRZ = re.compile(r"(?:[A-Z0-9<«‹>()][a-z]?[ \u2009]?){18,}")
_DATES_AND_SEX = re.compile(r"[0-9OIZSB]{7}[MF<X][0-9OIZSB]{7}")
_SSN = re.compile(r"(?<![\d-])\d{3}( ?[-.] ?| |)\d{2}( ?[-.] ?| |)\d{4}(?!-?\d)")
_LAST_FOUR = re.compile(r"(?<![xX*•])[xX*•]{3}\s?-\s?[xX*•]{2}\s?-[\s:_]*(\d(?: ?\d){3})(?!\d)")
SSN_LABEL = r"ss[n#]|s\.s\.n|social[ _]?security"
_TAX_LABEL = rf"{SSN_LABEL}|social|i?tin|tax(?:payer)?"


def passport_lines(text: str) -> Iterator[Span]:
    for found in _MRZ.finditer(text):
        line = re.sub(r"\s", "", found[0]).replace("«", "<<").replace("‹", "<")
        is_padded = line.count("<") >= 3 or len(line) >= 28  # a driving licence has one line
        has_fillers = "<<" in line and is_padded and len(line.replace("<", "")) >= 6
        if (has_fillers or _DATES_AND_SEX.search(line)) and not re.match("<+[A-Z]+$", line):
            start, end = found.span()
            if end - start > 0.7 * len(text):  # the rest was misread
                start, end = 0, len(text)
            yield Span(start, end, spans.MRZ)


def social_security_numbers(text: str) -> Iterator[Span]:
    numeric = spans.numeric(text)
    for found in _SSN.finditer(numeric):
        start, joints = found.start(), found[1] + found[2]
        is_alone = not re.search(r"\d \Z", numeric[:start]) and not re.match(
            r" \d", numeric[found.end() :]
        )
        is_spaced = joints == "  " and is_alone and ssn.is_valid(spans.digits(found[0]))
        has_shape = (found[1] and found[2] and "-" in joints) or is_spaced
        if spans.follows(_TAX_LABEL, text, start) or (
            has_shape and not spans.follows(spans.OTHER_NUMBER, text, start)
        ):
            yield Span(*found.span(), spans.SSN)
    yield from (Span(*found.span(1), spans.SSN) for found in _LAST_FOUR.finditer(numeric))
    for found in re.finditer(r"\d(?:[ .-]{0,2}\d){7,9}(?!\d)", numeric):  # a digit lost or gained
        if spans.follows(SSN_LABEL, text, found.start()):
            yield Span(*found.span(), spans.SSN, spans.LABELLED)
