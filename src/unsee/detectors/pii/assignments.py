"""Secrets that only their label gives away: in settings, code, commands, forms and sentences."""

import re
from collections.abc import Iterator

from unsee.detectors.pii import spans
from unsee.detectors.pii.keys import is_random, with_pieces
from unsee.detectors.pii.spans import Span

_ASSIGNED = re.compile(
    r"""(?:(?P<password>pass[\s_-]?(?:w[o0]r?[dt]|phrase|c[o0]de)
        |mot\ de\ passe|contrase[nñ]a|kennwort|senha
        |wachtwoord|has[lł]o|l[oö]senord|密[码碼]|パスワード)
      |(?P<strong>[s5]ecret|t[o0]ken|jwt|credentials?|session[\s_-]?id|(?:(?<![a-z])|(?<=db))(?:pwd?|psk)
        |(?:ap[i1l]|access|private|secret|account|app|auth|client|license|master|encryption
          |signing|security|wi-?fi|network|recovery)[\s_.-]?key|(?<=[_.-])pass|(?<=db)pass)
      |(?P<digits>(?<![a-z])(?:pin|[o0]tp))
      |(?P<weak>key|pass|auth|sig|signature|session
        |(?<![a-z])(?:ap[i1l]|bearer|hmac|salt|pepper|seed|licen[cs]e|pat|sid|webhook)))
    (?:\d|(?:[_-][a-z0-9]{1,16}){0,3})(?P<suffix>)(?:\ for\ [^\s:]+(?=:))?["'`”\]]{0,2}
    (?P<joint>\s*:\s*(?:str|string|bytes)\s*=\s*|\s*(?::=|=>|[:=：])\s*|\s+is:?\s+
      |(?:\s[\w:]+="[^"]*")*\u2009?>(?:\s?<!\[CDATA\[|\s(?=[^<]+</)|(?=[^<\s]))
      |\s+|(?:,\s*|\()(?=["']))""",  # noqa: RUF001
    re.VERBOSE | re.IGNORECASE,
)
_ABOUT_ONE = re.compile(
    r"(?i)[_-](?:file|path|url|uri|type|name|len|length|count|expir\w+|ttl|hint|policy|min|max"
    r"|required|reset|field|label|header|endpoint|limit|usage|prefix|dir|ref|version|algorithm|issuer|audience|through)"
)
_REFERENCE = re.compile(
    r"(?i)(?:existing|external|pull|tls|create|use)[\w.-]*secrets?(?:[\w-]*key)?\W*$"
)
"""Settings of Kubernetes and Helm that hold the name of a secret."""
_ELEMENT = re.compile(r"[^<]+?(?=\s*(?:\]\]>\s*)?</)")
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
    if ">" in found["joint"].replace("=>", "") and (content := _ELEMENT.match(text, start)):
        return *content.span(), True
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
    if _REFERENCE.search(found.string, 0, found.end()) and not is_random(value):
        return False
    if spans.APART in found["joint"] and re.fullmatch(r"[A-Za-z][A-Za-z_.-]+:", value):
        return False  # the next setting, under one that has no value
    is_field = re.match(rf"[\"'][A-Za-z_]{{{len(value)}}}[\"']\s?:", found.string[found.end() :])
    if is_field and joint in ("", ","):
        return False  # the next field, after one whose value is a telling word
    if found["digits"]:
        return re.fullmatch(r"\d{4,8}", spans.numeric(value).rstrip(".,")) is not None
    if found["weak"]:
        if found["weak"].lower() == "pass":
            return is_stated and is_password(value)
        is_hex = re.fullmatch(r"[0-9a-fO-]{16,}", value) is not None
        is_key = is_hex or (is_random(value) and "://" not in value)
        return is_stated and len(value) >= 12 and is_key
    if found[0].lower().startswith("pwd") and value.startswith("/"):  # the shell's working folder
        return False
    if is_password(value.split()[0]) or (is_quoted and (is_stated or found["password"])):
        return True
    is_told = joint == "is" and found["password"] and " " not in value
    return bool((is_stated or is_told) and ("=" in joint or not _PROSE.match(value)))


def _names(text: str) -> Iterator[re.Match[str]]:
    """A name is tried from each telling word, since the second may say more, as in AUTH_TOKEN."""
    start = 0
    while found := _ASSIGNED.search(text, start):
        yield found
        start = max(map(found.end, ("password", "strong", "digits", "weak")))


def assigned(text: str) -> Iterator[Span]:
    for found in _names(text):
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
