"""The names that people log in with: in @handles, home folders and shell prompts."""

import re
from collections.abc import Iterator

from unsee.detectors.ocr.layout import Row
from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_NOBODY = frozenset(
    """root admin administrator user username you me name yourname shared public default guest all
    git deploy ubuntu debian centos ec2-user pi kali vagrant runner runneradmin jenkins circleci
    node app www www-data postgres docker linuxbrew jovyan vscode everyone here channel""".split()
)
_KEYWORDS = frozenset(
    """property staticmethod classmethod abstractmethod dataclass cache cached_property lru_cache
    contextmanager overload override final wraps fixture login_required
    media import charset font-face keyframes supports layer container namespace page scope tailwind
    apply use forward mixin include extend if else each for while function return returns theme
    param params throws exception see since author version deprecated link code type typedef brief
    example todo license file private interface implementation end protocol synthesize objc escaping
    test before after beforeeach aftereach autowired inject bean component service repository entity
    controller restcontroller configuration id nullable nonnull notnull data getter setter
    transactional composable state binding published mainactor available injectable input output
    echo latest next ts-ignore ts-expect-error ts-nocheck click submit change""".split()
)
"""Decorators, annotations, at-rules and tags of documentation."""
_HANDLE = re.compile(
    r"(?:(?<![^\s(\[,;:\"“'\u2e80-\u9fff])|(?<=\.com/)|(?<=\.net/)|(?<=\.social/)|(?<=^\.))"
    r"@\u2009?(?P<name>[^\W\u2e80-\u9fff](?:[^\W\u2e80-\u9fff]|\u2009?_\u2009?|[.-](?=\w))+)"
)
_NO_HANDLE = re.compile(
    r"(?i)(?:rm|rs|usd|eur|gbp|x)?[\d.,-]+[a-z]{0,3}|.*\.(?:com|org|net|edu|gov|setter|getter)"
)
"""A price, a time or a domain."""
_DEFINITION = re.compile(
    r"(?:async\s?)?def\s?\w+\(|class\s?[A-Z]|(?:public|private|protected|static|export|fun|func|void)\s"
    r".*[({;]|@[\w.]+\("
)
_HOME = re.compile(
    r"""(?:(?:(?<![\w.])|(?<=/var)|(?<=/usr)|(?<=/export)|(?<=/nfs)|(?<=/mnt)|(?<=/data))
        /\s?(?:home\d?|run/media|var/mail)\s?/
      |\\home\\|(?:(?<![\w.])|(?<=/[a-z])|(?<=/Data))/\s?Users\s?/
      |(?:\b[A-Za-z]\s?:\s?[\\/|Il1]{0,2}|\\)\s?(?i:users|documents\sand\ssettings)
        (?:\s?[\\/|]{1,2}|(?=\w[\w\s.-]*\\)))
    \u2009?(?P<name>(?:\w[\w.'-]*\s){1,2}\w[\w.-]*(?=[\\>])(?<![a-z]\s[A-Z])
      |\w(?:[\w\u2009-]|\.(?=\w))*)""",
    re.VERBOSE,
)
_LOGIN = r"(?P<name>[A-Za-z_](?:[\w.-]|\u2009(?=[\w.-]*@)){0,31})"
_LABEL = r"(?i:user\s?name|login|benutzername|identifiant|usuario)"
_HOST = r"(?P<host>(?:[A-Za-z]|\d{1,3}\.\d+\.|[\da-f]{12})[\w.\u2009-]*)"
_PROMPTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\w.+<-]){_LOGIN}\u2009?[@©®]\u2009?{_HOST}"
        r"(?:\s?:\s?(?:[~/]|\S*[$#])|\s[~/]|\s\S+\s?[%$#>](?:\s|$)|\s\S+\]|\s?MINGW|\s?[$#](?:\s|$)|\s%(?:\s|$))",
        rf"\({_LOGIN}\s?[@㉿]\s?{_HOST}\)\s?-\s?\[",
        rf"^(?:\(\S+\)\s)?{_HOST}:\s?\S+\s{_LOGIN}\$(?:\s|$)",
        rf"\b(?:ssh|scp|sftp|rsync|mosh)\s(?:\S+\s)*?{_LOGIN}@{_HOST}",
        rf"(?:^|\s)~{_LOGIN}/",
        rf"^{_LABEL}\s?:\s*{_LOGIN}$",
    )
]
_OWNED_HOST = re.compile(r"(?i)\w+(?=-(?:macbook|mbp|imac|mac-|air\b))")


def handles(text: str) -> Iterator[Span]:
    for found in _HANDLE.finditer(text):
        name, before, after = found["name"], text[: found.start()], text[found.end() :]
        is_code = re.match(r"[(/=]|\s?[={]|@\d", after) or name.lower() in _KEYWORDS
        is_rate = name.isupper() and re.match(r"\s*[\d.,]+\s?%|\s*\d+[.,]\d\d", after)
        is_name = name.lower() not in _NOBODY and not _NO_HANDLE.fullmatch(name)
        if is_name and not is_rate and (before.endswith("/") or not is_code):
            yield Span(*found.span(), spans.USER)


def logins(text: str) -> Iterator[Span]:
    for pattern in (_HOME, *_PROMPTS):
        for found in pattern.finditer(text):
            name = found["name"].lower()
            if name in _NOBODY or name in ("all users", "default user"):
                continue
            yield Span(*found.span("name"), spans.USER)
            host = found.groupdict().get("host", "")  # a computer is often named after its owner
            if own := _OWNED_HOST.match(host) or re.search(re.escape(name), host, re.IGNORECASE):
                start = found.start("host")
                yield Span(start + own.start(), start + own.end(), spans.USER)


def user_names(row: Row) -> Iterator[Span]:
    """Any first "a" may have been an at sign, so handles take only the likeliest reading."""
    text = row.text.string
    is_decorator = text.startswith("@") and any(
        _DEFINITION.match(below.text.string) for below in row.after
    )
    if not is_decorator:
        yield from handles(text)
    for reading in sorted(row.text.readings):
        yield from logins(reading)
    beside = (other.text.string for other in (row.before, row.above) if other)
    is_labelled = any(re.fullmatch(rf"{_LABEL}[\s:*]*", label) for label in beside)
    if is_labelled and re.fullmatch(r"[a-z][\w.-]+", text) and text not in (*_NOBODY, "password"):
        yield Span(0, len(text), spans.USER, spans.LABELLED)
