"""ICC colour profiles, built anew from the numbers that colour management reads.

The rest tells of the owner. A calibrated display's profile has the day of its calibration and the
model in its header and its texts, and macOS adds the display's serial number.
"""

import struct

_NUMBERS = {
    *(f"{colour}{part}" for colour in "rgb" for part in ("XYZ", "TRC")),
    *(f"{way}{intent}" for way in ("A2B", "B2A", "D2B", "B2D", "pre") for intent in range(4)),
    *("kTRC", "wtpt", "bkpt", "chad", "chrm", "cicp", "lumi", "meas", "view", "gamt"),
    *("ciis", "rig0", "rig2", "clro"),
}
_STANDARD_NAMES = (
    *("sRGB IEC61966-2.1", "sRGB built-in", "sRGB", "Display P3", "DCI-P3", "Adobe RGB (1998)"),
    *("ProPhoto RGB", "Rec. ITU-R BT.2020-1", "Generic RGB Profile", "Generic Gray Gamma 2.2"),
    *("Dot Gain 20%", "U.S. Web Coated (SWOP) v2", "Coated FOGRA39", "Japan Color 2001 Coated"),
)
"""Editors show a profile's name, and some know a colour space by it. Others are replaced."""
_HEADER, _ENTRY = 128, struct.Struct(">4sII")
_DATE = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)


def tags(profile: bytes) -> dict[str, bytes]:
    count = int.from_bytes(profile[_HEADER : _HEADER + 4])
    table = profile[_HEADER + 4 :][: _ENTRY.size * min(count, 100)]  # LittleCMS takes no more
    entries = _ENTRY.iter_unpack(table[: len(table) // _ENTRY.size * _ENTRY.size])
    return {
        name.decode("latin-1"): profile[start : start + size]
        for name, start, size in entries
        if start + size <= len(profile)
    }


def _texts(name: str, version: int) -> dict[str, bytes]:
    """The two that every profile must have."""

    def localised(text: str) -> bytes:
        head = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", 2 * len(text), 28)
        return head + text.encode("utf-16-be")

    if version >= 4:
        return {"desc": localised(name), "cprt": localised("-")}
    description = struct.pack(">4s4xI", b"desc", len(name) + 1) + name.encode() + bytes(79)
    return {"desc": description, "cprt": b"text" + bytes(4) + b"-\0"}


def cleaned(profile: object) -> bytes | None:
    """A profile that gives the same colours, and says nothing else. None if it is not one."""
    if not isinstance(profile, bytes) or profile[36:40] != b"acsp":
        return None
    own = tags(profile)
    if not (kept := {name: body for name, body in own.items() if name in _NUMBERS}):
        return None
    said = own.get("desc", b"").replace(b"\0", b"")
    name = next((name for name in _STANDARD_NAMES if name.encode() in said), "Colour profile")
    kept = _texts(name, profile[8]) | kept
    start, table, data, places = _HEADER + 4 + _ENTRY.size * len(kept), b"", b"", {}
    for tag, body in kept.items():
        if body not in places:  # equal curves and tables are stored once
            places[body] = start + len(data)
            data += body + bytes(-len(body) % 4)
        table += _ENTRY.pack(tag.encode(), places[body], len(body))
    # The version, class and spaces; and then the kind of medium, the intent and the illuminant
    header = struct.pack(">I4x16s12s4s", start + len(data), profile[8:24], _DATE, b"acsp")
    header += bytes(20) + profile[60:80]
    return header.ljust(_HEADER, b"\0") + len(kept).to_bytes(4) + table + data
