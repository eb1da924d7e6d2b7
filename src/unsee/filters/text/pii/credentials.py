"""API keys, tokens, private keys and passwords: by a maker's prefix, a label, or sheer disorder."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unsee.filters.text.pii import spans
from unsee.filters.text.pii.spans import Span

_PREFIXED = re.compile(
    r"""(?<![A-Za-z0-9])(?:
      (?:A[KS][I1l]A|A[I1l]za|ya29\.|eyJ|SG\.|dapi(?=[0-9a-f]{8})|[AS][CK](?=[0-9a-f]{30}))
      |(?:gh[pousr]|github[_\s]pat|hf|npm|whsec|shp(?:at|ss|ca)|gsk|r8|d[o0]p[_\s]v1|lin_api)[_\s]
      |[srp]k[_\s]?(?:[l1I]ive|test)[_\s]?|(?:sk|g[l1]pat|x[o0]x[a-z]|xapp|pypi|key)-
    )(?P<body>[\w+/=.\u2009-]{12,})""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_NAME = r"""(?:pass[\s_-]?(?:w[o0]r?[dt]|phrase|c[o0]de)
    |(?<![a-z])(?:pass|pwd?|pin|psk|[o0]tp|auth|sig)
    |secret|t[o0]ken|credentials?|signature|session[\s_-]?id|mot\ de\ passe|contraseña|kennwort
    |(?:ap[i1l]|access|private|secret|account|app|auth|client|license|master|encryption|signing
      |wi-?fi|network|recovery)[\s_-]?key|[_-]key|(?<=[?&])key)"""
_ASSIGNED = re.compile(
    rf"""(?P<name>{_NAME})(?P<rest>(?:[_-](?:key|base|hash|id|value|prod|dev|\d+))*)["'`”\]]{{0,2}}
    (?P<joint>[ \u2009]*(?::=|=>|[:=])[ \u2009\t]*|\s+is:?\s+|\s+)""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"""["'`“‘]{1,2}(?P<value>[^"'`”’]{2,200}|[^\t ]+?)(?:["'`”’](?!\w)|$)""")
_BARE = re.compile(r"[^\t ]+")
_NO_SECRET = re.compile(
    r"(?i)\$\{.*|(?-i:\$[A-Z_]+)|<[a-z_ -]+>|[*•●·.x]+|null|none|nil|true|false|yes|no|str|string"
    r"|required|(?:os|self|process|config|request)\.[a-z].*|[a-z_.]+\(.*\)|\W+"
)
_IN_PLACE = re.compile(
    r"""[a-z0-9]:\s?[/1l]/\s?[^\s:/@]*\s?:\s?(?P<url>[^\t ]+)\s?[@©®](?=\s?[\w\[])
    |[a-z0-9]://[\w.%+-]*:(?!\d{2,5}\b)(?P<misread>[^\t /@]{6,})(?![^\t ]*@)
    |\b(?:bearer|(?:authorization\W+)(?:basic|token|bot))\s*(?P<header>[\w+/=.~\u2009-]{8,})
    |(?:curl\b.*\s(?:-u|--user)\s*["']?[^\s:]+:|(?:mysql\w*|mariadb)\b.*\s(?-i:-p)["']?
      |(?:sshpass|login)\b.*\s(?-i:-p)\s*["']?|identified\ by\ ["'])(?P<flag>[^\t "']{3,})
    |hooks\.slack\.com/services/(?P<hook>[^\t "']+)""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKEN = re.compile(r"[A-Za-z0-9+/_\u2009-]{20,}={0,2}")
KEY_BORDER = re.compile(r"(BEG[I1]N|END)[A-Z\s]*PR[I1]VATE\s?KEY")


def is_random(word: str) -> bool:
    """Its characters change between lower case, capitals and digits far more than words do."""
    kinds = [0 if c.isdigit() else 1 + c.isupper() for c in word if c.isalnum()]
    changes = sum(a != b and (a, b) != (2, 1) for a, b in pairwise(kinds))
    return changes > 0.22 * len(kinds)


def _is_password(word: str) -> bool:
    """For a value whose label has no colon, and so may be part of a sentence."""
    core = word.rstrip(".,!?:)")
    is_mixed = re.search(r"[\d#$%&*+@^_!]|[a-z][A-Z]|-.*-", core) is not None
    return len(core) >= 6 and is_mixed and not re.search(r"@[\w-]+\.[a-z]{2,}$|://", core)


def _with_pieces(text: str, end: int) -> int:
    """The reader may put a space inside a key. What follows is then as disorderly."""
    while (more := re.match(r" ([\w+/=.\u2009-]{3,})(?![:\w])", text[end:])) and is_random(more[1]):
        if re.match(r"\w+=.", more[1]):
            break
        end += more.end()
    return end


def _assigned(text: str) -> Iterator[Span]:
    for found in _ASSIGNED.finditer(text):
        start, is_stated = found.end(), re.search("[:=]", found["joint"]) is not None
        is_flag = re.search(r"(?<!\w)--?[\w-]*\Z", text[: found.start()]) is not None
        if quoted := _QUOTED.match(text, start):
            start, end = quoted.span("value")
        elif bare := _BARE.match(text, start):
            head, value = text[: found.start()], bare[0]
            if re.search(r"[?&][\w-]*\Z", head):
                value = re.split(r"&(?=\w+=)|[\"']$", value)[0]
            value = re.split(r";(?=[A-Za-z]\w*(?:\s\w+)?=)|;[\"']?$|;(?=[A-Z][a-z]+$)", value)[0]
            end = _with_pieces(text, start + len(value))
            if is_stated and re.fullmatch(r"(?i)pass\W?phrase|recovery\W?key", found["name"]):
                end = len(text)
        else:
            continue
        value, name = text[start:end], found["name"].lower()
        is_weak = name in ("_key", "-key", "key", "auth", "sig", "signature", "pass", "pwd")
        if _NO_SECRET.fullmatch(value) or len(value) < 3 or value.lower() in ("bearer", "basic"):
            continue
        if name == "pwd" and value.startswith("/"):  # the shell's working folder
            continue
        if name in ("pin", "otp"):
            is_secret = re.fullmatch(r"\d{4,8}", spans.numeric(value).rstrip(".,")) is not None
        elif is_stated or (is_flag and not value.startswith("-")):
            is_sentence = ":" in found["joint"] and re.match(
                r"[A-Za-z]+ [a-z]+ [a-z]", text[start:]
            )
            is_secret = _is_password(value) or not (is_weak or is_sentence) or name.startswith("p")
        else:
            is_secret = _is_password(value) or bool(quoted and name.startswith("pass"))
        if is_secret:
            yield Span(start, end, spans.CREDENTIAL)


def credentials(text: str) -> Iterator[Span]:
    yield from _assigned(text)
    for found in _PREFIXED.finditer(text):
        body = found["body"]
        if (
            is_random(body)
            or (found[0].startswith(("AK", "AS")) and len(body) in range(15, 19))
            or (
                len(body) >= 20
                and re.search(r"\d|[A-Z]{2}", body)
                and re.search(r"[^\W_]{16}", body)
            )
        ):
            end = _with_pieces(text, found.start() + len(found[0].rstrip(".")))
            yield Span(found.start(), end, spans.CREDENTIAL)
    for found in _IN_PLACE.finditer(text):
        name = found.lastgroup or ""
        if not _NO_SECRET.fullmatch(found[name]) and (
            name != "header" or _is_password(found[name])
        ):
            end = _with_pieces(text, found.end(name)) if name == "header" else found.end(name)
            yield Span(
                found.start(name),
                end,
                spans.CREDENTIAL,
                spans.CHECKED if name == "url" else spans.SHAPED,
            )
    for found in _TOKEN.finditer(text):
        word = found[0]
        has_both = min(sum(map(str.isupper, word)), sum(map(str.islower, word))) > len(word) / 7
        if has_both and is_random(word) and word.count("\u2009") <= len(word) / 12:
            yield Span(found.start(), _with_pieces(text, found.end()), spans.CREDENTIAL)
