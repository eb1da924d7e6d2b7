"""E-mail addresses and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_PART = r"[^\W\u2e80-\u9fff]"
_EMAIL = re.compile(
    rf"""(?<!{_PART})(?:{_PART}|[.%+'-]|(?<=[._])\u2009|\u2009(?=[._])){{1,64}}
    (?P<spaced>[ \u2009]?)[@©®ß](?P<after>[ \u2009]?)
    (?P<host>(?:(?:{_PART}|-){{1,63}}\u2009?[.,](?:\u2009(?=[a-z]))?){{1,5}}
        (?:\ (?=(?:com|org|net)\b))?
        (?:[xX][nN]\u2009?-[-\u2009]{{0,2}}(?:{_PART}|-(?=\w)){{2,59}}|[^\W\d_](?:{_PART}){{1,23}})
      |(?:{_PART}|-){{3,63}}[ \u2009]?(?:com|org|net|edu)\b)""",
    re.VERBOSE,
)
_WITHOUT_AT = re.compile(
    r"[\w.+-]{1,64}%40[\w-]+(?:\.[\w-]+)+|[\w.+-]{3,64}(?:gmail|outlook|hotmail|yahoo|icloud)\.com\b"
    r"|[\w.+-]{1,64} ?[\[(]at[\])] ?[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+",
    re.IGNORECASE,
)
_PICTURES = (".png", ".jpg", ".svg", ".webp", ".service")

_IPV4 = re.compile(
    r"(?:(?<![\d.])|(?<=[A-Za-z_][09]))\d{1,3}(?: ?[.,] ?\d{1,3}){3}"
    r"(?=\.\d{1,5}(?::| >)|(?!\d|\.\d))"
)
_BEFORE_A_VERSION = (
    r"(?:(?i:\bv|version\W*|\bver\W*|section )|(?<!addr)(?<!src)(?<!dst)==|[A-Z][a-z]+/)\Z"
)
_IPV6 = re.compile(
    r"(?<![0-9:])[0-9a-fOIl\u2009]{0,5}(?::[0-9a-fOIl\u2009]{0,9}){2,8}(?![\d_a-f])", re.I
)


def _is_amount(host: str) -> bool:
    """As in 2@3.50ea, or where a zero in a sum was taken for the sign. But 163.com is a host."""
    is_numeric = re.match(r"(?i)(?:rm|rs|usd|eur|gbp)?\s?\d[\dO]*\s?(?:[.,]|net$)|O+[.,]", host)
    return bool(
        is_numeric and not re.search(r"(?i)[.,]\s?(?:com|org|net|edu|cn)\b|[a-z]{3}\.", host)
    )


def emails(text: str) -> Iterator[Span]:
    for found in _EMAIL.finditer(text) if re.search("[@©®ß]", text) else ():
        is_path = re.match(r":[a-z~/-]*[/$~]", text[found.end() :])  # git@host:team/repo, a prompt
        is_loose = " " in (found["spaced"], found["after"]) or "@" not in found[0]
        has_ending = re.search(r"(?i)\.\s?(com|org|net|edu|gov|[a-z]{2}|xn\s?-.+)$", found["host"])
        is_notice = "@" not in found[0] and (found["spaced"] or found["after"])
        is_other = is_path or is_notice or found[0].endswith(_PICTURES) or _is_amount(found["host"])
        if not is_other and (has_ending or not is_loose):
            start = found.end() - len(found[0].lstrip("'.-"))
            yield Span(
                start, found.end(), spans.EMAIL, spans.SHAPED if has_ending else spans.POSSIBLE
            )
    for found in _WITHOUT_AT.finditer(text):
        if not found[0].lower().startswith(("www.", "mail.")):
            yield Span(*found.span(), spans.EMAIL)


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
        is_in_word = len(groups) == 2 and text[: found.start()][-1:].isalpha()
        if (
            is_address
            and not is_in_word
            and re.search(r"\d", found[0])
            and len("".join(groups)) >= 5
        ):
            yield Span(*found.span(), spans.IP)
