"""What tells a player to wrap a clip round the viewer: Google's Spherical Video, versions 1 and 2.

Only numbers are read, and the boxes are made anew from those. PyAV cannot hand them to FFmpeg's
muxers. So the video track is written with a long title, which then gives its room up to them.
"""

import mmap
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from unsee.io.video import containers
from unsee.io.video.headers import all_in, box, boxes, children, number

UUID = bytes.fromhex("ffcc8263f8554a938814587a02521fdd")
ROOM = "x" * 1500
_SAMPLE_ENTRY = 78  # bytes before its boxes
_PROJECTIONS = {1: (b"equi", 20), 2: (b"cbmp", 12)}  # by Matroska's number: the box and its size
_EYES = {1: ("top-bottom", 3), 2: ("left-right", 1)}  # by MP4's number: version 1's, and Matroska's
_TRACKS, _TRACK, _NAME, _VIDEO, _VOID = 0x1654AE6B, 0xAE, 0x536E, 0xE0, 0xEC
_STEREO, _PROJECTION, _TYPE, _PRIVATE, _ANGLES = (
    0x53B8,
    0x7670,
    0x7671,
    0x7672,
    (0x7673, 0x7674, 0x7675),
)
_CROP = (
    *("FullPanoWidthPixels", "FullPanoHeightPixels", "CroppedAreaLeftPixels"),
    *("CroppedAreaTopPixels", "CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels"),
)
_VIEW = tuple(f"InitialView{angle}Degrees" for angle in ("Heading", "Pitch", "Roll"))


@dataclass(frozen=True)
class Sphere:
    projection: int
    """One of `_PROJECTIONS`."""
    layout: bytes
    """The body of its box: the part of the sphere that is shown, or the order of a cube's faces."""
    angles: tuple[float, ...] = (0, 0, 0)
    eyes: int = 0


def _sphere(projection: int, layout: bytes, angles: tuple[float, ...], eyes: int) -> Sphere | None:
    """None for a mesh, which is no mere set of numbers."""
    if projection not in _PROJECTIONS or not all(abs(angle) <= 360 for angle in angles):
        return None
    size = _PROJECTIONS[projection][1]
    return Sphere(projection, bytes(4) + layout.ljust(size, b"\0")[4:size], angles, eyes)


def _of_xml(text: str) -> Sphere | None:
    said = dict(re.findall(r"<GSpherical:(\w+)>\s*([\w-]+)\s*<", text))
    if said.get("ProjectionType", "").lower() != "equirectangular":
        return None
    whole = {name: int(value) for name, value in said.items() if re.fullmatch(r"-?\d{1,6}", value)}
    width, height, left, top, across, down = (whole.get(name, 0) for name in _CROP)
    edges = (
        (top, height),
        (height - top - down, height),
        (left, width),
        (width - left - across, width),
    )
    is_cut = across and down and all(0 <= edge < side for edge, side in edges)
    bounds = [(edge << 32) // side if is_cut else 0 for edge, side in edges]
    eyes = next((n for n, (word, _) in _EYES.items() if word == said.get("StereoMode")), 0)
    return _sphere(1, struct.pack(">4x4I", *bounds), tuple(whole.get(n, 0) for n in _VIEW), eyes)


def _of_track(track: bytes) -> Sphere | None:
    entry = box(track, b"mdia", b"minf", b"stbl", b"stsd")[16 + _SAMPLE_ENTRY :]
    projection, eyes = box(entry, b"sv3d", b"proj"), int.from_bytes(box(entry, b"st3d")[4:5])
    pose = struct.unpack_from(">4x3i", box(projection, b"prhd").ljust(16, b"\0"))
    for kind, (name, _) in _PROJECTIONS.items():
        if layout := box(projection, name):
            return _sphere(kind, layout, tuple(angle / 2**16 for angle in pose), eyes)
    packets = (body for body in all_in(track, b"uuid") if body.startswith(UUID))
    return _of_xml(b"".join(packets).decode("latin-1"))


def _of_video(video: bytes) -> Sphere | None:
    projection = b"".join(children(video, _PROJECTION))
    bodies = (b"".join(children(projection, name)) for name in _ANGLES)
    formats = {4: ">f", 8: ">d"}
    angles = tuple(struct.unpack(formats[len(b)], b)[0] if len(b) in formats else 0 for b in bodies)
    eyes = next((n for n, (_, mode) in _EYES.items() if mode == number(video, _STEREO, 0)), 0)
    layout = b"".join(children(projection, _PRIVATE))
    return _sphere(number(projection, _TYPE, 0), layout, angles, eyes)


def read(file: BinaryIO, container: str, track: int) -> Sphere | None:
    """Of the track with this place among all. The file is left where it stood."""
    place, spheres = file.tell(), list[Sphere | None]()
    if containers.is_matroska(container):
        body = next((file.read(n) for name, n in containers.elements(file) if name == _TRACKS), b"")
        spheres += (_of_video(b"".join(children(one, _VIDEO))) for one in children(body, _TRACK))
    elif containers.has_boxes(container):
        movie = next((file.read(size) for name, size in boxes(file) if name == b"moov"), b"")
        spheres += map(_of_track, all_in(movie, b"trak"))
    file.seek(place)
    return spheres[track] if track < len(spheres) else None


def _box(name: bytes, *bodies: bytes) -> bytes:
    return struct.pack(">I4s", 8 + sum(map(len, bodies)), name) + b"".join(bodies)


def _changed(parent: bytes, path: list[bytes], change: Callable[[bytes], bytes]) -> bytes:
    file, (wanted, *rest) = BytesIO(parent), path
    parts = ((name, file.read(size)) for name, size in boxes(file))
    return b"".join(
        _box(
            name, body if name != wanted else _changed(body, rest, change) if rest else change(body)
        )
        for name, body in parts
    )


def _xml(sphere: Sphere) -> bytes:
    said = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "unsee"}
    said["ProjectionType"] = "equirectangular"
    said |= {"StereoMode": _EYES[sphere.eyes][0]} if sphere.eyes in _EYES else {}
    fields = "".join(f"<GSpherical:{n}>{value}</GSpherical:{n}>" for n, value in said.items())
    return (
        '<?xml version="1.0"?><rdf:SphericalVideo'
        ' xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
        f' xmlns:GSpherical="http://ns.google.com/videos/1.0/spherical/">{fields}'
        "</rdf:SphericalVideo>"
    ).encode()


def _in_track(track: bytes, sphere: Sphere) -> bytes:
    if ROOM.encode() not in track:
        return track
    pose = struct.pack(">4x3i", *(round(angle * 2**16) for angle in sphere.angles))
    layout = _box(_PROJECTIONS[sphere.projection][0], sphere.layout)
    added = _box(b"st3d", bytes(4), bytes([sphere.eyes])) * (sphere.eyes in _EYES)
    added += _box(b"sv3d", _box(b"svhd", bytes(5)), _box(b"proj", _box(b"prhd", pose), layout))
    path = [b"mdia", b"minf", b"stbl", b"stsd"]
    made = _changed(track, path, lambda old: old[:8] + _box(old[12:16], old[16:], added))
    made = made.replace(_box(b"udta", box(made, b"udta")), b"")
    if sphere.projection == 1 and not any(sphere.layout):
        made += _box(b"uuid", UUID, _xml(sphere))
    return made + _box(b"free", bytes(len(track) - len(made) - 8))


def _element(name: int, *bodies: bytes) -> bytes:
    size = 1 << 56 | sum(map(len, bodies))
    return name.to_bytes((name.bit_length() + 7) // 8) + size.to_bytes(8) + b"".join(bodies)


def _in_entry(entry: bytes, sphere: Sphere) -> bytes:
    angles = (
        _element(n, struct.pack(">d", a)) for n, a in zip(_ANGLES, sphere.angles, strict=True)
    )
    kind, layout = _element(_TYPE, bytes([sphere.projection])), _element(_PRIVATE, sphere.layout)
    added = _element(_STEREO, bytes([_EYES[sphere.eyes][1]])) if sphere.eyes in _EYES else b""
    added += _element(_PROJECTION, kind, layout, *angles)
    made, place = b"", 0
    while place < len(entry):
        name, start, size = containers.element(entry[place : place + 12])
        whole, place = entry[place : place + start + (size or 0)], place + start + (size or 0)
        made += _element(name, whole[start:], added) if name == _VIDEO else whole * (name != _NAME)
    return made + _element(_VOID, bytes(len(entry) - len(made) - 9))


def write(path: Path, container: str, sphere: Sphere) -> None:
    """Into a finished clip whose video track has `ROOM` for its title. Nothing else moves."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        if containers.is_matroska(container):
            body = next(file.read(n) for name, n in containers.elements(file) if name == _TRACKS)
            old = next(entry for entry in children(body, _TRACK) if ROOM.encode() in entry)
            new = _in_entry(old, sphere)
        else:
            old = next(file.read(size) for name, size in boxes(file) if name == b"moov")
            new = _changed(old, [b"trak"], lambda track: _in_track(track, sphere))
        data[(start := data.find(old, 0)) : start + len(old)] = new
