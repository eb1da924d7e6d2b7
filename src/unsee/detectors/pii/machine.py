"""What machine-readable lines and the payloads of codes say about a person."""

import re
from collections.abc import Iterator

from unsee.detectors.pii import spans

Value = tuple[str, str]
"""A label and a text. A name ends in CUT where its field may have been too short for it."""
CUT = "…"

_NAME_LINE = re.compile(r"(?:[PVIAC][A-Z<][A-Z<]{3})?[A-Z0-9]+(?:<[A-Z0-9]+)*<<[A-Z][A-Z0-9<]*")
_DATA = re.compile(r"(?P<birth>\d{6})\d[MFX<]\d{7}")
_BOARDING_PASS = re.compile(r"M[1-4](?P<name>.{20})[A-Z ](?P<booking>[A-Z0-9 ]{7})[A-Z]{6}", re.S)
_FIELDS = {
    spans.NAME: r"(?:^|DL|ID)(?:DAA|DAB|DAC|DAD|DCS|DCT)|(?:^|[:;])F?N(?:;[^:\n]*)?:",
    spans.BIRTH: r"^DBB|(?:^|;)BDAY[^:\n]*:",
    spans.IDENTIFIER: r"(?:^|DL|ID)(?:DAQ|DCF)",
    spans.ADDRESS: r"^DAG|(?:^|;)ADR[^:\n]*:;*",
    spans.CREDENTIAL: r"(?:WIFI:|;)P:|[?&](?:secret|pwd)=",
}
"""How they begin on American driving licences, and in codes for contacts, Wi-Fi and logins."""


def in_passport_line(text: str) -> Iterator[Value]:
    """The formats are those of ICAO 9303."""
    line = re.sub(r"\s", "", text).replace("«", "<<").replace("‹", "<").upper()
    numeric = line.translate(str.maketrans("OIZSB", "01258"))
    if data := _DATA.search(numeric):
        yield spans.BIRTH, data["birth"]
        if data.start() >= 12:  # a card has its number on the line above
            yield spans.IDENTIFIER, line[:9]
        yield spans.IDENTIFIER, line[data.end() + 3 * (data.start() < 12) : -2].split("<")[0]
    elif len(spans.digits(line)) > 5:
        yield from ((spans.IDENTIFIER, part) for part in (line[5:14], line[15:].split("<")[0]))
    elif _NAME_LINE.fullmatch(line):
        has_country = len(line) > 33 or re.match("[PV]<", line)
        yield spans.NAME, line[5 if has_country else 0 :] + CUT * (line[-1] != "<")


def in_payload(text: str) -> Iterator[Value]:
    if ticket := _BOARDING_PASS.match(text):  # IATA's bar-coded boarding pass
        name = re.sub(r" ?(?:MRS?|MS|MISS|MSTR|DR) *$", "", ticket["name"])
        yield from ((spans.NAME, one + CUT * (one[-1:] != " ")) for one in (ticket["name"], name))
        yield spans.IDENTIFIER, ticket["booking"]
    lines = text.splitlines()
    if text.startswith(("BCD", "SPC")):  # European and Swiss payment codes: the payee and payer
        yield from ((spans.NAME, name) for name in lines[5:6] + lines[21:22])
    for label, start in _FIELDS.items():
        ends = "" if label == spans.NAME and "VCARD" in text else ";&"
        for found in re.finditer(rf"(?m)(?:{start})([^\r\n{ends}]+)", text):
            yield label, found[1]
    if not re.search(r"://", text):
        yield from (
            (spans.IDENTIFIER, code) for code in re.findall(r"[A-Z0-9-]*\d{6}[A-Z0-9-]*", text)
        )
