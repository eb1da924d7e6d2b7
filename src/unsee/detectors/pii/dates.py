"""Dates in any spelling, and which days each may mean."""

import re
from collections.abc import Iterator

from unsee.detectors.match.spelling import unaccented
from unsee.detectors.pii import spans

Day = tuple[int, int, int]
"""The year without its century, the month and the day."""

_MONTHS = (
    "jan ene gen sty led tam oca i",
    "feb fev lut uno hel sub ii",
    "mar maa mrt mrz bre iii",
    "apr avr abr kwi dub huh nis iv",
    "may mai mag mei maj kve tou v",
    "jun juin giu cze cvn kes haz vi",
    "jul juil lug lip cvc hei tem vii",
    "aug aou ago sie srp elo agu viii",
    "sep set wrz zar syy eyl ix",
    "oct okt ott out paz rij lok eki x",
    "nov lis kas xi",
    "dec dez dic des gru pro jou ara xii",
)
"""How each month's name begins in the main European languages, and its Roman numeral."""
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911}

_WORD = r"(?:[a-z]{3,12}|[ivx]{1,2})\.?"
_MONTH = rf"(?P<name>(?:\w{{1,4}} ?/ ?)?{_WORD}(?:[ -]{{0,2}}/[ .-]{{0,2}}{_WORD})?)"
_DAY = r"(?P<day>[0-3oc]?\d)(?:st|nd|rd|th|er|\.?º)?"
_YEAR, _GAP = r"'?(?P<year>(?:19|20)\d\d|\d\d(?![\d:]))", r"[ .,/-]{0,3}(?:(?:of|del?) )?"
_FIGURES = r" ?[-./ ] ?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}", re.IGNORECASE)
    for spelling in (
        rf"(?P<year>(?:19|20)\d\d){_FIGURES}(?P<month>\d\d?){_FIGURES}{_DAY}(?!\d)",
        rf"(?:(?P<era>{'|'.join(_ERAS)}) ?)?"
        rf"(?P<year>\d{{1,4}}) ?年 ?(?P<month>\d\d?) ?月 ?{_DAY} ?日?",
        rf"{_DAY}{_FIGURES}(?P<month>\d\d?){_FIGURES}(?P<year>(?:19|20)\d\d)(?!\d)",
        rf"{_DAY}(?P<joint>{_FIGURES})(?P<month>\d\d?)(?P=joint)(?P<year>\d\d)(?!\d)",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"\b{_MONTH}{_GAP}(?:the )?{_DAY}(?:[ .,/-]{{1,3}}|(?=\d{{4}})){_YEAR}",
        rf"(?P<year>(?:19|20)\d\d){_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
        r"(?P<year>(?:19|20)?\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",
        r"(?P<day>[0-3]\d)(?P<month>[0-3]\d)(?P<year>(?:19|20)?\d\d)(?!\d)",
    )
]


def _months(name: str) -> set[int]:
    words = re.findall("[a-z]+", name.lower())
    return {
        number
        for number, starts in enumerate(_MONTHS, 1)
        for start in starts.split()
        for word in words
        if word == start or (word.startswith(start) and start.strip("ivx"))
    }


def _days(parts: dict[str, str]) -> set[Day]:
    year = (int(parts["year"]) + _ERAS.get(parts.get("era") or "", 0)) % 100
    day = int(re.sub(r"\D", "0", parts["day"]))
    if "name" in parts:
        pairs = [(month, day) for month in _months(parts["name"])]
    else:  # America puts the month first
        pairs = [(int(parts["month"]), day), (day, int(parts["month"]))]
    return {(year, month, day) for month, day in pairs if 0 < month < 13 and 0 < day < 32}


def dates(text: str) -> Iterator[tuple[int, int, set[Day]]]:
    """The start and end of each, with its meanings. They may overlap."""
    if len(spans.digits(text)) < 3:
        return
    plain = unaccented(text)
    for reading in dict.fromkeys([plain, spans.numeric(plain)]):
        for spelling in _SPELLINGS:
            start = 0
            while found := spelling.search(reading, start):
                days = _days(found.groupdict())
                yield from [(*found.span(), days)] * bool(days)
                start = found.end() if days else found.start() + 1
