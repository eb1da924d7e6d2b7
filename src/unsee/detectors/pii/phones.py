"""Phone numbers: with a country code, under a label, or as some country writes its own."""

import re
from collections.abc import Iterator

import phonenumbers

from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_PHONE = re.compile(r"(?<![0-9])(?:\(?\+ ?)?\(?[0-9]+(?:(?: ?[-./()] ?| {1,2}|\)[-.])\(?[0-9]+)*")
LABEL = r"""(?x:
    t[eé][l1]|t[eé][l1][eé](?:ph|f)o{1,2}n\w{0,7}|telem[oó]vel|telefax|t[l1][fm](?:no)?|tfno?
    |ph|phone|landline|cell?|cellphone|cell?ul(?:ar|are|aire)|mob(?:il\w?|iele?|ilfunk|iltelefon)?
    |m[oó]v[ie]l|handy|natel|ruf(?=n)|festnetz|durchwahl|portable|gsm|kom(?:[oó]rk\w{1,3})?|puh(?:elin)?
    |matkapuhelin|cep|fax|sms|whats\ ?app|viber|hotline|helpline|h/?p|my\ number|recapito
    |тел(?:ефон)?|моб\w*|τηλ\w*|κινητό
    |[电電][话話]|手[机機]|[传傳]真|座机|联系方式|携帯|連絡先|전화|휴대폰|핸드폰|연락처|팩스)"""
_VERBS = r"""(?x:
    call|text|contact[oe]?|dial|reservations?|kontakt|contatt[oi]|contato|anrufen
    |erreichbar(?:\ unter)?
    |appele[rz](?:\W(?:moi|nous))?(?:\ (?:au|le))?|ll[aá]ma(?:me|nos|r)?(?:\ al)?
    |chiama(?:mi|ci|re)?(?:\ al)?|ligue(?:\ para)?|zadzwo[nń])"""
"""These also stand before dates."""
_NORTH_AMERICAN = re.compile(
    r"(?:1[ .-]?)?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3} ?[.-] ?\d{3} ?[.-] ?)\d{4}"
)
_DATE = re.compile(
    r"(?<!\d)(?<!\d[-./])(?:\d\d?([-./])\d\d?\1(?:19|20)?\d\d|20\d\d([-./])\d\d\2\d\d)(?![-./]?\d)"
)
_ELSEWHERE = re.compile(
    r"\(\d{2,5}\) ?\d{3,5}[ -]?\d{3,4}|[78] ?\(\d{3}\) ?\d{3}[ -]\d\d[ -]\d\d"
    r"|1[3-9]\d[ -]\d{4}[ -]\d{4}|[6-9]\d{4} \d{5}"
)
"""With an area code in brackets, and as Russia, China and India write mobile numbers."""
_HOMES = "GB DE FR NL CH BE AT IT IE SE AU NZ IN JP KR CN MY ID PH ZA NG TR IL".split()
_MOBILES: dict[tuple[int, ...], str] = {
    (3, 3, 3): "ES PT PL CZ PE",
    (3, 2, 2, 2): "ES",
    (3, 6): "ES PT",
    (2, 3, 2, 2): "ES CH",
    (2, 3, 4): "PT",
    (3, 7): "IT CO GR",
    (3, 3, 4): "IT CO GR TR MX IN PH",
    (3, 4, 3): "IT",
    (3, 3, 2, 2): "IT TR RU",
    (3, 2, 2, 3): "IT",
    (1, 3, 3, 2, 2): "RU",
    (1, 3, 3, 4): "RU",
    (2, 5, 4): "BR",
    (2, 1, 4, 4): "BR",
    (2, 4, 4): "MX AR",
    (1, 4, 4): "CL",
    (5, 5): "IN",
    (3, 2, 3): "NO",
    (2, 2, 2, 2): "DK NO",
    (4, 4): "SG HK",
    (11,): "CN DE JP KR PH NG TR PK EG",
    (12,): "DE",
}
"""Who writes mobile numbers in groups of these sizes."""
_MOBILE_TYPES = (
    phonenumbers.PhoneNumberType.MOBILE,
    phonenumbers.PhoneNumberType.FIXED_LINE_OR_MOBILE,
)


def _parsed(number: str, homes: list[str]) -> Iterator[phonenumbers.PhoneNumber]:
    for home in homes:
        try:
            yield phonenumbers.parse(number, home)
        except phonenumbers.NumberParseException:
            continue


def _is_valid(number: str, homes: list[str]) -> bool:
    return any(map(phonenumbers.is_valid_number, _parsed(number, homes)))


def _is_mobile(written: str) -> bool:
    """Without a country code. A round number in such groups is likelier an amount."""
    groups = re.findall(r"\d+", written)
    number, homes = "".join(groups), _MOBILES.get(tuple(map(len, groups)), "").split()
    is_round = number.endswith("000") or all(group.endswith("0") for group in groups)
    is_range = len(number) == 8 and "-" in written
    if (is_round and len(groups) > 1) or is_range or re.search("[./]|^00", written):
        return False
    if len(groups) == 1 and number[0] != "0":
        homes = [home for home in homes if home == "CN" and number[0] == "1"]
    return any(phonenumbers.number_type(one) in _MOBILE_TYPES for one in _parsed(number, homes))


def _certainty(written: str, is_labelled: bool) -> int:
    """0 for no phone number, 1 for a possible one, 2 for a likely one, 3 for one in service."""
    number, groups = spans.digits(written), re.findall(r"\d+", written)
    if not 7 <= len(number) <= 15 or _DATE.search(written):
        return 0
    if "+" in written:
        is_amount = re.fullmatch(r"\+ ?\d{1,3}(?:[ .]\d{3})*\.\d\d|\+\d+\.\d+", written)
        return 3 if _is_valid(f"+{number}", ["US"]) else int(len(number) > 8 and not is_amount)
    if _NORTH_AMERICAN.fullmatch(written):
        return 3
    if is_labelled:
        return 3 if _is_valid(number, ["US", *_HOMES]) else 1
    if re.search(r"(?<![\d.])\d+\.\d\d(?![\d.])", written):  # a price
        return 0
    if [len(group) for group in groups] == [3, 3, 4] and _is_valid(number, ["US"]):
        return 2
    if _ELSEWHERE.fullmatch(written):
        return 2
    if number[0] == "0" and len(number) >= 9 and min(map(len, groups)) >= 2:
        if len(groups) == 1:
            return 2 * (re.fullmatch(r"07\d{9}|0[467]\d{8}", number) is not None)
        is_abroad = number.startswith("00") and _is_valid(f"+{number[2:]}", ["US"])
        return 2 * (
            is_abroad or (number[1] != "0" and len(number) < 13 and _is_valid(number, _HOMES))
        )
    return 0


def _is_in_code(text: str, numeric: str, start: int) -> bool:
    """Whether digits go on from a code, and not from a word that the reader ran into them."""
    is_glued = re.search(r"[A-Za-z0-9][-_]?\Z", numeric[:start]) and numeric[start] not in "+("
    is_word = re.search(r"(?<![A-Za-z\d_/-])[A-Za-z]?[a-z]{2,}\Z", text[:start])
    return bool(is_glued and not is_word)


def _is_in_sentence(text: str) -> bool:
    return re.search(r"[^\W\d]{2}\W+[a-z]{2}", text.rpartition(spans.APART)[2]) is not None


def _in_run(text: str, numeric: str, run: re.Match[str]) -> Iterator[Span]:
    """Digits with the marks between them may hold several numbers, or one among other figures."""
    cuts = [gap.span() for gap in re.compile(r" ?/ ?| +").finditer(numeric, *run.span())]
    starts, ends = [run.start(), *(c[1] for c in cuts)], [*(c[0] for c in cuts), run.end()]
    dates = [date.span() for date in spans.DATES.finditer(numeric, *run.span())]
    reached, was_phone = 0, False
    for start in starts:
        if start < reached or spans.follows(spans.OTHER_NUMBER, text, start):
            continue
        is_named = spans.follows(LABEL, text, start)
        is_labelled = is_named or spans.follows(_VERBS, text, start)
        is_labelled |= was_phone and "/" in numeric[reached:start]
        if not is_labelled and _is_in_code(text, numeric, start):
            continue
        choices = []
        for end in (end for end in ends if start < end < start + 26):
            written = numeric[start:end]
            dated = sum(max(min(end, last) - max(start, first), 0) for first, last in dates)
            is_date = dated > 0.7 * len(written) and not is_named and "+" not in written
            if is_date or re.match(r":\d|%", numeric[end:]):
                continue
            is_whole = start == run.start() and (
                end == run.end() or re.match(r" \d\d?:\d\d", numeric[end:])
            )
            certainty = _certainty(written, is_labelled)
            if not certainty and is_whole and _is_mobile(written):
                # Most rows of eight digits in a table are some country's mobile number.
                is_telling = len(spans.digits(written)) > 8 or _is_in_sentence(text)
                certainty = int(is_telling and not spans.is_figure(text, start, end))
            choices.append((certainty, end))
        certainty, end = max(choices, default=(0, 0))
        if certainty and (is_labelled or len(re.findall("[A-Za-z]", text[start:end])) < 2):
            extension = re.match(r"(?i),? ?(?:x|ext\.?) ?\d{1,5}\b", text[end:])
            reached, was_phone = end + (extension.end() if extension else 0), True
            yield Span(start, reached, spans.PHONE, certainty + (certainty > 1))


def phones(text: str) -> Iterator[Span]:
    numeric = spans.numeric(text)
    for run in _PHONE.finditer(numeric):
        if len(spans.digits(run[0])) >= 7:
            yield from _in_run(text, numeric, run)
