"""Passwords and tokens that their place gives away: in addresses, headers and commands."""

import re
from collections.abc import Iterator

from unsee.detectors.pii import spans
from unsee.detectors.pii.assignments import NO_SECRET, is_password
from unsee.detectors.pii.keys import with_pieces
from unsee.detectors.pii.spans import Span

_IN_PLACE = re.compile(
    r"""[a-z0-9]:\s?[/1l]/\s?[^\s:/@]*\s?:\s?(?P<url>[^\t ]+)\s?[@©®](?=\s?[\w\[])
    |[a-z0-9]://[\w.%+-]*:(?!\d{2,5}\b)(?P<misread>[^\t /@]{6,})(?![^\t ]*@)
    |\b(?:bearer|(?:authorization\W+)(?:basic|token|bot))\s*(?P<header>[\w+/=.~\u2009-]{8,})
    |(?:curl\b.*\s(?:-u|--user)\s*["']?[^\s:]+:|(?:mysql\w*|mariadb)\b.*\s(?-i:-p)["']?
      |(?:sshpass|login)\b.*\s(?-i:-p)\s*["']?|identified\ by\ ["'])(?P<flag>[^\t "']{3,})
    |\w:(?P<dsn>[^\t :/]+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/(?P<oracle>[^\t ]+)@
    |redis-cli\b.*\s-a\s*["']?(?P<redis>[^\t "']{3,})
    |hooks\.slack\.com/services/(?P<hook>[^\t "']+)""",
    re.VERBOSE | re.IGNORECASE,
)


def credentials(text: str) -> Iterator[Span]:
    for found in _IN_PLACE.finditer(text):
        name = found.lastgroup or ""
        if not NO_SECRET.fullmatch(found[name]) and (name != "header" or is_password(found[name])):
            end = with_pieces(text, found.end(name)) if name == "header" else found.end(name)
            certainty = spans.CHECKED if name == "url" else spans.SHAPED
            yield Span(found.start(name), end, spans.CREDENTIAL, certainty)
