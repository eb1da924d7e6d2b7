"""The EXIF, XMP and GeoTIFF tags that a picture may keep, by their groups.

A tag is kept only if its value has the right form, so that nothing else can ride in it.
"""

import re
import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag

from unsee.io.groups import CAMERA, LOCATION, PANORAMA, TIME

_Form = Callable[[Any], object]
Place = tuple[int, int]
"""A tag's directory, which is 0 for the first, and its number."""


def _text(pattern: str) -> _Form:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value)


def _numbers(most: int) -> _Form:
    def holds(value: Any) -> bool:
        parts = value if isinstance(value, tuple | bytes) else (value,)
        return 0 < len(parts) <= most and all(isinstance(n, Real) and n == n for n in parts)

    return holds


def _tags(directory: int, names: str, form: _Form) -> dict[Place, _Form]:
    return {(directory, (GPS if directory == IFD.GPSInfo else Tag)[n]): form for n in names.split()}


_NAME, _DATE = _text(r"[ -~]{1,64}"), _text(r"\d{4}[:-]\d\d[:-]\d\d([ T]\d\d:\d\d:\d\d)?")
_EXIF = {
    LOCATION: {
        **_tags(IFD.GPSInfo, "GPSVersionID GPSLatitude GPSLongitude GPSAltitude", _numbers(4)),
        **_tags(IFD.GPSInfo, "GPSAltitudeRef GPSImgDirection GPSTrack GPSSpeed", _numbers(1)),
        **_tags(IFD.GPSInfo, "GPSDOP GPSHPositioningError", _numbers(1)),
        **_tags(IFD.GPSInfo, "GPSLatitudeRef GPSLongitudeRef GPSSpeedRef", _text("[A-Z]")),
        **_tags(IFD.GPSInfo, "GPSImgDirectionRef GPSTrackRef", _text("[A-Z]")),
        **_tags(IFD.GPSInfo, "GPSMapDatum", _text(r"WGS[ -]?84|TOKYO")),
        # GeoTIFF's scale, tie points, matrix, keys and their numbers
        **{(0, tag): _numbers(256) for tag in (33550, 33922, 34264, 34735, 34736)},
        (0, 34737): _text(r"[ -~]{1,256}"),
    },
    TIME: {
        **_tags(0, "DateTime", _DATE),
        **_tags(IFD.Exif, "DateTimeOriginal DateTimeDigitized", _DATE),
        **_tags(
            IFD.Exif, "OffsetTime OffsetTimeOriginal OffsetTimeDigitized", _text(r"[+-]\d\d:\d\d")
        ),
        **_tags(IFD.Exif, "SubsecTime SubsecTimeOriginal SubsecTimeDigitized", _text(r"\d{1,9}")),
        **_tags(IFD.GPSInfo, "GPSDateStamp", _DATE),
        **_tags(IFD.GPSInfo, "GPSTimeStamp", _numbers(3)),
    },
    CAMERA: {
        **_tags(0, "Make Model", _NAME),
        **_tags(IFD.Exif, "LensMake LensModel", _NAME),
        **_tags(IFD.Exif, "FocalLength FocalLengthIn35mmFilm DigitalZoomRatio", _numbers(1)),
        **_tags(IFD.Exif, "FNumber ExposureTime ExposureBiasValue ISOSpeedRatings", _numbers(3)),
        **_tags(IFD.Exif, "FocalPlaneXResolution FocalPlaneYResolution", _numbers(1)),
        **_tags(IFD.Exif, "FocalPlaneResolutionUnit", _numbers(1)),
    },
}
_GPANO = "http://ns.google.com/photos/1.0/panorama/"
_NUMBER = r"[+-]?\d{1,7}(?:\.\d{1,20})?"
_PANORAMA = {
    "ProjectionType": "equirectangular|cylindrical",
    "UsePanoramaViewer": "true|false",
    "FullPano(?:Width|Height)Pixels": _NUMBER,
    "CroppedArea(?:Left|Top|ImageWidth|ImageHeight)Pixels": _NUMBER,
    "(?:Pose(?:Heading|Pitch|Roll)|InitialView(?:Heading|Pitch|Roll))Degrees": _NUMBER,
    "Initial(?:Horizontal|Vertical)FOVDegrees|InitialCameraDolly": _NUMBER,
}


def _of_xmp(packet: str) -> Iterator[tuple[str, str]]:
    """A property may be an attribute or an element, under any prefix."""
    for prefix in re.findall(rf"xmlns:(\w+)\s*=\s*[\"']{re.escape(_GPANO)}", packet)[:1]:
        for names, form in _PANORAMA.items():
            start = r"\s*(?:=\s*[\"']|(?:xmlns:[^<>]*)?>)\s*"
            yield from re.findall(rf"\b{prefix}:({names}){start}((?i:{form}))\s*[\"'<]", packet)


@dataclass(frozen=True)
class Tags:
    found: dict[str, dict[Place, Any]] = field(default_factory=dict)
    """By group."""
    panorama: dict[str, str] = field(default_factory=dict)
    wanted: Collection[str] = ()
    """Of `found`, only these groups are written."""

    @classmethod
    def of(cls, exif: Image.Exif, xmp: object) -> "Tags":
        """What is damaged is left out."""
        found: dict[str, dict[Place, Any]] = {}
        for group, forms in _EXIF.items() if exif else ():
            for (directory, tag), holds in forms.items():
                with suppress(KeyError, OSError, SyntaxError, TypeError, ValueError, struct.error):
                    value = (exif.get_ifd(directory) if directory else exif)[tag]
                    value = value.partition("\0")[0].strip() if isinstance(value, str) else value
                    if holds(value):
                        found.setdefault(group, {})[directory, tag] = value
        packet = xmp.decode("latin-1") if isinstance(xmp, bytes) else str(xmp or "")
        return cls(found, dict(_of_xmp(packet)))

    @property
    def kept(self) -> set[str]:
        """The groups that are written."""
        return self.found.keys() & self.wanted | ({PANORAMA} if self.panorama else set())

    @property
    def exif(self) -> dict[int, Any]:
        """The first directory, with the others inside it."""
        first: dict[int, Any] = {}
        for group in self.wanted:
            for (directory, tag), value in self.found.get(group, {}).items():
                (first.setdefault(directory, {}) if directory else first)[tag] = value
        return first

    @property
    def xmp(self) -> bytes:
        fields = "".join(f' GPano:{name}="{value}"' for name, value in self.panorama.items())
        return (
            '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            f'<rdf:Description rdf:about="" xmlns:GPano="{_GPANO}"{fields}/></rdf:RDF></x:xmpmeta>'
        ).encode() * bool(fields)
