"""Passwords and tokens that their place gives away: in addresses, headers and commands."""

import re
from collections.abc import Iterator

from unsee.detectors.pii import spans
from unsee.detectors.pii.assignments import NO_SECRET, is_password
from unsee.detectors.pii.keys import is_random, with_pieces
from unsee.detectors.pii.spans import Span

_IN_PLACE = re.compile(
    r"""[a-z0-9]:\s?[/1l]/\s?[^\s:/@]*\s?:\s?(?P<url>[^\t ]+)\s?[@©®](?=\s?[\w\[])
    |[a-z0-9]://[\w.%+-]*:(?!\d{2,5}\b)(?P<misread>[^\t /@]{6,})(?![^\t ]*@)
    |\b(?:bearer|(?:authorization\W+)(?:basic|token|bot))\s*(?P<header>[\w+/=.~\u2009-]{8,})
    |(?:curl\b.*\s(?:-u|--user)\s*["']?[^\s:]+:|(?:mysql\w*|mariadb)\b.*\s(?-i:-p)["']?
      |(?:sshpass|login)\b.*\s(?-i:-p)\s*["']?|identified\ by\ ["'])(?P<flag>[^\t "']{3,})
    |\w:(?P<dsn>[^\t :/]+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/(?P<oracle>[^\t ]+)@
    |redis-cli\b.*\s-a\s*["']?(?P<redis>[^\t "']{3,})
    |hooks\.slack\.com/services/(?P<hook>[^\t "']+)
    |(?:/bot|(?<![\w:]))(?P<telegram>\d{6,12}\s?:\s?(?-i:AA)[\w\u2009-]{20,})
    |telegram\.org/bot(?P<bot>\d+[^\t /"']+)""",
    re.VERBOSE | re.IGNORECASE,
)
_URL = re.compile(
    r"(?P<host>(?<![\w.-])[\w.\u2009-]+\.[a-z]{2,}(?::\d+)?|//[\w.:-]+)/[^\t \"'<>]+", re.I
)
_HOOK = re.compile(
    r"(?i)(?:web|(?<![a-z]))h[o0]{2}k|hc-ping|/with/key|/incoming|/trigger|pipedream"
)


def _is_opaque(segment: str) -> bool:
    words = re.findall(r"[^\W_]{6,}", segment)
    return any(re.search(r"\d.*\d|\d[a-z]", word) or is_random(word) for word in words)


def _webhooks(text: str) -> Iterator[Span]:
    """Whoever has such an address may post to it. Its path is covered from where words end."""
    for url in _URL.finditer(text) if _HOOK.search(text) else ():
        is_named = _HOOK.search(text, 0, url.start()) and re.search(
            r"[:=]\W*\w*:?/*\Z", text[: url.start()]
        )
        hook = _HOOK.search(text, *url.span())
        if hook or is_named:
            start = max(url.end("host"), hook.start() if hook else 0)
            segments = re.compile(r"(?<=[/=])[^/?=&]+").finditer(text, start, url.end())
            if first := next((one for one in segments if _is_opaque(one[0])), None):
                end = url.start() + len(url[0].rstrip(".,;)"))
                yield Span(first.start(), with_pieces(text, end), spans.CREDENTIAL)


def credentials(text: str) -> Iterator[Span]:
    yield from _webhooks(text)
    for found in _IN_PLACE.finditer(text):
        name = found.lastgroup or ""
        if not NO_SECRET.fullmatch(found[name]) and (name != "header" or is_password(found[name])):
            end = with_pieces(text, found.end(name)) if name == "header" else found.end(name)
            certainty = spans.CHECKED if name == "url" else spans.SHAPED
            yield Span(found.start(name), end, spans.CREDENTIAL, certainty)
