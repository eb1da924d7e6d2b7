"""E-mail addresses, phone numbers and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

import phonenumbers

from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_PART = r"[^\W\u2e80-\u9fff]"
_EMAIL = re.compile(
    rf"""(?<!{_PART})(?:{_PART}|[.%+'-]|(?<=[._])\u2009|\u2009(?=[._])){{1,64}}
    (?P<spaced>[ \u2009]?)[@©®ß](?P<after>[ \u2009]?)
    (?P<host>(?:(?:{_PART}|-){{1,63}}\u2009?[.,](?:\u2009(?=[a-z]))?){{1,5}}
        (?:\ (?=(?:com|org|net)\b))?
        [^\W\d_](?:{_PART}){{1,23}}
      |(?:{_PART}|-){{3,63}}[ \u2009]?(?:com|org|net|edu)\b)""",
    re.VERBOSE,
)
_WITHOUT_AT = re.compile(
    r"[\w.+-]{1,64}%40[\w-]+(?:\.[\w-]+)+|[\w.+-]{3,64}(?:gmail|outlook|hotmail|yahoo|icloud)\.com\b"
    r"|[\w.+-]{1,64} ?[\[(]at[\])] ?[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+",
    re.IGNORECASE,
)
_PICTURES = (".png", ".jpg", ".svg", ".webp", ".service")

_PHONE = re.compile(r"(?<![0-9])(?:\(?\+ ?)?\(?[0-9]+(?:(?: ?[-./()] ?| {1,2}|\)[-.])\(?[0-9]+)*")
_PHONE_LABEL = (
    r"t[eé][l1]|t[eé]l[eé](?:ph|f)ono?e?|ph|phone|cell|cellphone|mob|mobile?|m[oó]vil|handy|fax|call"
    r"|text|sms|whats ?app|hotline|helpline|h/?p|contact|dial|reservations?|my number|电话|手机"
)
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

_IPV4 = re.compile(
    r"(?:(?<![\d.])|(?<=[A-Za-z_][09]))\d{1,3}(?: ?[.,] ?\d{1,3}){3}"
    r"(?=\.\d{1,5}(?::| >)|(?!\d|\.\d))"
)
_BEFORE_A_VERSION = (
    r"(?:(?i:\bv|version\W*|\bver\W*|section )|(?<!addr)(?<!src)(?<!dst)==|[A-Z][a-z]+/)\Z"
)
_IPV6 = re.compile(r"(?<![0-9:])[0-9a-fOIl\u2009]{0,5}(?::[0-9a-fOIl\u2009]{0,9}){2,8}(?!\w)", re.I)


def emails(text: str) -> Iterator[Span]:
    for found in _EMAIL.finditer(text) if re.search("[@©®ß]", text) else ():
        is_path = re.match(r":[a-z~/-]*[/$~]", text[found.end() :])  # git@host:team/repo, a prompt
        is_loose = " " in (found["spaced"], found["after"]) or "@" not in found[0]
        has_ending = re.search(r"(?i)\.\s?(com|org|net|edu|gov|[a-z]{2})$", found["host"])
        is_notice = "@" not in found[0] and (found["spaced"] or found["after"])
        if not (
            is_path or is_notice or found[0].endswith(_PICTURES) or (is_loose and not has_ending)
        ):
            start = found.end() - len(found[0].lstrip("'.-"))
            yield Span(
                start, found.end(), spans.EMAIL, spans.SHAPED if has_ending else spans.POSSIBLE
            )
    for found in _WITHOUT_AT.finditer(text):
        if not found[0].lower().startswith(("www.", "mail.")):
            yield Span(*found.span(), spans.EMAIL)


def _is_valid(number: str, homes: list[str]) -> bool:
    for home in homes:
        try:
            if phonenumbers.is_valid_number(phonenumbers.parse(number, home)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False


def _phone_certainty(written: str, is_labelled: bool) -> int:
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
    if [len(group) for group in groups] == [3, 3, 4]:
        return 2 * _is_valid(number, ["US"])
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


def phones(text: str) -> Iterator[Span]:
    numeric = spans.numeric(text)
    for run in _PHONE.finditer(numeric):
        cuts = [gap.span() for gap in re.compile(r" ?/ ?| +").finditer(numeric, *run.span())]
        starts, ends = [run.start(), *(c[1] for c in cuts)], [*(c[0] for c in cuts), run.end()]
        reached, was_phone = 0, False
        for start in starts:
            if start < reached or spans.follows(spans.OTHER_NUMBER, text, start):
                continue
            is_labelled = spans.follows(_PHONE_LABEL, text, start)
            is_labelled |= was_phone and "/" in numeric[reached:start]
            is_glued = re.search(r"[A-Za-z0-9][-_]?\Z", numeric[:start]) is not None
            if is_glued and not is_labelled and numeric[start] not in "+(":
                continue
            choices = [
                (_phone_certainty(numeric[start:end], is_labelled), end)
                for end in ends
                if start < end < start + 26 and not re.match(r":\d|%", numeric[end:])
            ]
            certainty, end = max(choices, default=(0, 0))
            if certainty and (is_labelled or len(re.findall("[A-Za-z]", text[start:end])) < 2):
                extension = re.match(r"(?i),? ?(?:x|ext\.?) ?\d{1,5}\b", text[end:])
                reached, was_phone = end + (extension.end() if extension else 0), True
                yield Span(start, reached, spans.PHONE, certainty + (certainty > 1))


def ip_addresses(text: str) -> Iterator[Span]:
    for found in _IPV4.finditer(spans.numeric(text)):
        is_version = re.search(_BEFORE_A_VERSION, text[: found.start()])
        is_nobodys = re.match(r"127\.0\.0\.1$|0\.0\.0\.0|255\.255\.", found[0])
        is_clean = found[0].count(".") >= 2 and found[0].count(" ") <= 1
        too_large = sum(int(part) > 255 for part in re.findall(r"\d+", found[0]))
        is_amount = re.fullmatch(r"\d+\.\d\d,.*|\d+\.\d{3}\.\d{3},\d\d", found[0])
        if is_clean and too_large <= 1 and not (is_version or is_nobodys or is_amount):
            yield Span(*found.span(), spans.IP)
    for found in _IPV6.finditer(text):
        address = re.sub(r"\s", "", found[0]).translate(str.maketrans("OoIilL", "001111"))
        address = re.sub(r"^:(?!:)|^\w(?=\w{4})", "", address)  # the end of a word before it
        groups = [group for group in address.split(":") if group]
        try:
            is_address = ipaddress.IPv6Address(address) is not None and len(groups) >= 2
        except ValueError:
            is_address = len(groups) >= 4 and sum(len(group) >= 3 for group in groups) >= 2
        if is_address and re.search(r"\d", found[0]) and len("".join(groups)) >= 5:
            yield Span(*found.span(), spans.IP)
