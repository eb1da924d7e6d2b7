"""Secrets that only their label gives away: in settings, code, commands, forms and sentences."""

import re
from collections.abc import Iterator

from unsee.detectors.pii import spans
from unsee.detectors.pii.keys import is_random, with_pieces
from unsee.detectors.pii.spans import Span

_ASSIGNED = re.compile(
    r"""(?:(?P<password>pass[\s_-]?(?:w[o0]r?[dt]|phrase|c[o0]de)
        |mot\ de\ passe|contraseña|kennwort)
      |(?P<strong>secret|t[o0]ken|credentials?|session[\s_-]?id|(?:(?<![a-z])|(?<=db))(?:pwd?|psk)
        |(?:ap[i1l]|access|private|secret|account|app|auth|client|license|master|encryption
          |signing|security|wi-?fi|network|recovery)[\s_-]?key|(?<=[_.-])pass|(?<=db)pass)
      |(?P<digits>(?<![a-z])(?:pin|[o0]tp))
      |(?P<weak>key|pass|auth|sig|signature|session))
    (?:\d|(?:[_-][a-z0-9]{1,16}){0,3})(?P<suffix>)(?:\ for\ [^\s:]+(?=:))?["'`”\]]{0,2}
    (?P<joint>\s*:\s*(?:str|string|bytes)\s*=\s*|\s*(?::=|=>|[:=：])\s*|\s+is:?\s+|\s+
      |(?:,\s*|\()(?=["'])|>(?=[^<\s]))""",  # noqa: RUF001
    re.VERBOSE | re.IGNORECASE,
)
_ABOUT_ONE = re.compile(
    r"(?i)[_-](?:file|path|url|uri|type|name|len|length|count|expir\w+|ttl|hint|policy|min|max"
    r"|required|reset|field|label|header|endpoint|limit|usage|prefix|dir)"
)
_QUOTED = re.compile(
    r"""["“](?P<double>[^"”]{2,200}|[^\t ]+?)(?:["”](?!\w)|$)
    |["'`“‘]{1,2}(?P<any>[^"'`”’]{2,200}|[^\t ]+?)(?:["'`”’](?!\w)|$)""",
    re.VERBOSE,
)
_BARE = re.compile(r"[^\t ]+")
_NEXT_SETTING = re.compile(r";(?=[A-Z]\w*(?:\s\w+)?=|[a-z]{4,}=|[\"']?$|[A-Z][a-z]+$)|</")
NO_SECRET = re.compile(
    r"(?i)\$\{.*|(?-i:\$[A-Z_]+)|<[a-z_ -]+>|[*•●·.x]+|\W+|(?-i:[a-z_.]+\((?!\d+\)).*|[a-z_]+\[.*)"
    r"|(?:null|none|nil|true|false|yes|no|str|string|password|token|secret|bearer|basic)\W*"
    r"|(?:os|self|process|config|request)\.[a-z].*|optional\[.*"
)
_PROSE = re.compile(
    r"(?i)(?:must|should|is|are|was|has|at|the|a|an|your|not|too|enter|use|required|invalid|wrong"
    r"|incorrect|expired?|show|hide|change\w*|reset|forgot\w*|edit|set|last|confirm|strength|and|or"
    r"|manager|missing|correct$|updated?|protected|weak|strong|stored|saved|being|case)\b"
)


def is_password(word: str) -> bool:
    """Whether a word stands out in a sentence."""
    core = word.rstrip(".,!?:)")
    is_mixed = re.search(r"[\d#$%&*+@^_!]|[a-z][A-Z]|-.*-", core) is not None
    return (
        len(core) >= 6
        and is_mixed
        and not re.search(r"@[\w-]+\.[a-z]{2,}$|://|^[$€£][\d.,]+$", core)
    )


def _value(text: str, found: re.Match[str]) -> tuple[int, int, bool] | None:
    """Its start and end, and whether it is in quotes."""
    if quoted := _QUOTED.match(text, start := found.end()):
        return *quoted.span(quoted.lastgroup or 0), True
    if not (bare := _BARE.match(text, start)):
        return None
    value = _NEXT_SETTING.split(bare[0])[0]
    if re.search(r"[?&][\w-]*\Z", text[: found.start()]):
        value = re.split(r"&(?=\w+=)|[\"']$", value)[0]
    is_phrase = found["password"] and "=" not in found["joint"] and not is_password(value)
    if is_phrase and re.fullmatch(r"[\w-]+(?:\s[a-z0-9][a-z0-9-]*){1,23}", text[start:]):
        return start, len(text), False
    return start, with_pieces(text, start + len(value)), False


def _is_secret(found: re.Match[str], value: str, is_quoted: bool, is_flag: bool) -> bool:
    joint = found["joint"].strip()
    is_stated = is_flag or joint not in ("", "is")
    if found["digits"]:
        return re.fullmatch(r"\d{4,8}", spans.numeric(value).rstrip(".,")) is not None
    if found["weak"]:
        if found["weak"].lower() == "pass":
            return is_stated and is_password(value)
        is_hex = re.fullmatch(r"[0-9a-fO-]{16,}", value) is not None
        return is_stated and len(value) >= 12 and (is_hex or is_random(value))
    if found[0].lower().startswith("pwd") and value.startswith("/"):  # the shell's working folder
        return False
    if is_password(value.split()[0]) or (is_quoted and (is_stated or found["password"])):
        return True
    is_told = joint == "is" and found["password"] and " " not in value
    return bool((is_stated or is_told) and ("=" in joint or not _PROSE.match(value)))


def assigned(text: str) -> Iterator[Span]:
    for found in _ASSIGNED.finditer(text):
        if _ABOUT_ONE.search(text, found.start(), found.start("suffix")):
            continue
        if not (place := _value(text, found)):
            continue
        start, end, is_quoted = place
        value = text[start:end].strip()
        is_flag = re.search(r"(?<!\w)--?[\w-]*\Z", text[: found.start()]) is not None
        is_usable = (
            len(value) >= 3 and not NO_SECRET.fullmatch(value) and not value.startswith("--")
        )
        if is_usable and _is_secret(found, value, is_quoted, is_flag):
            yield Span(start, end, spans.CREDENTIAL)
