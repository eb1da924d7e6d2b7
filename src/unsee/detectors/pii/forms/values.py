"""What the value of each sort of label looks like. Each gives its place in a text."""

import re

from unsee.detectors.pii import dates, spans

Place = tuple[int, int] | None

_LEAD = re.compile(
    r"(?i)(?:[\s:=#.°º*_,;\"'|>)\]-]|\([^)]{0,24}\)|(?:is|was|ist|lautet|est|es|on|am|le|el|no|nr)\b"
    r"|[是为は第])*"
)
_GROUP = r"(?:[A-Za-z]{0,9}\d[A-Za-z0-9]*|[A-Z]{1,5}\b|[*xX•]{2,}\d*)"
_CODE = re.compile(rf"\(?{_GROUP}(?:(?:[ \u2009]{{1,2}}|\s?[-./_+)]\s?|, (?=\d{{5}})){_GROUP})*")
_LETTERS_ONLY = re.compile(r"[A-Z]{5,8}(?![\w ]*\w)|[A-Z]{6}\b|[A-Z]{3,4}-[A-Z]{3,4}\b")
_AMOUNT = re.compile(r"\d{1,3}(?:[ ,.]?\d{3})*[.,]\d\d(?: ?[A-Z]{1,3})?|(?:19|20)\d\d")
_NAME = re.compile(
    r"[^\W\d_](?:[^\W_]|['’.-])*(?:(?:\s?[,/&<·・]\s?|\s)[^\W\d_](?:[^\W_]|['’.-])*){0,7}"
)
_PROMPT = re.compile(
    r"(?i)(?:enter|type|your|please|e\.g|must|required|as (?:it|shown|on)|n/?a$)\b"
)


def _start(text: str) -> int:
    lead = _LEAD.match(text)
    return lead.end() if lead else 0


def birth_date(text: str) -> Place:
    """It may follow a place of birth, and be misread."""
    start = _start(text)
    places = [(a, -b) for a, b, _ in dates.dates(text) if not spans.digits(text[:a])[1:]]
    if places and min(places)[0] < start + 30:
        return min(places)[0], -min(places)[1]
    rough = re.compile(r"\w{1,4}(?:[ ./-]{1,2}\w{1,9}){2}(?<=\d)|(?:19|20)\d\d\b|\d{6,9}\b").match(
        spans.numeric(text), start
    )
    if rough and len(spans.digits(rough[0])) >= 4:
        return rough.span()
    yearless = re.compile(r"[^\W\d]{3,9} \d\d?\b|\d\d?\.? [^\W\d]{3,9}").match(text, start)
    return yearless.span() if yearless and any(dates.dates(f"{yearless[0]} 2000")) else None


def identifier(text: str) -> Place:
    if found := _CODE.match(text, start := _start(text)):
        code = re.sub(r"(?:\W+[A-Z]{3,})+$", "", found[0])  # the next word
        count, is_spelled = len(spans.digits(code)), re.search("[A-Za-z]", code) is not None
        is_date = any(
            b - a >= len(code) > 0 and not code.isdigit() for a, b, _ in dates.dates(code)
        )
        is_long = count >= 4 or (count > 0 and is_spelled and sum(map(str.isalnum, code)) >= 5)
        if is_long and not _AMOUNT.fullmatch(code) and not (is_date and len(code) > 8):
            return start, start + len(code)
    return None


def letter_code(text: str) -> Place:
    """A booking reference may have no digit."""
    found = _LETTERS_ONLY.match(text, _start(text))
    return found.span() if found else None


def name(text: str) -> Place:
    start = len(text) - len(text.lstrip(" \u2009:=#.*_,;\"'|>)]-"))
    found = _NAME.match(text, start)
    if not found or _PROMPT.match(found[0]) or re.match(r"[@?]|_[A-Z]{2}", text[found.end() :]):
        return None
    return found.span() if len(found[0]) > 1 or found[0] >= "\u2e80" else None


def address(text: str) -> Place:
    start = len(text) - len(text.lstrip(" \u2009:=.*_"))
    own = text[start:].rstrip()
    is_technical = re.search(r"[@=]|://|\d\.\d+\.\d|0x|\w:\w", own) or _PROMPT.match(own)
    has_number = re.search(r"\d", own) and (" " in own or len(own) < 11)
    is_asian = re.search(r"[\u2e80-\u9fff]{4}", own)
    return (start, start + len(own)) if (has_number or is_asian) and not is_technical else None
