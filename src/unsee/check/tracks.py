"""What a clip stores and does not play: other tracks, and cropped or trimmed parts."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import av
from av.codec.context import Flags2

from unsee.check import findings
from unsee.check.findings import Finding
from unsee.check.riders import boxes
from unsee.io.video import containers, headers, pyav, reader

_LEFT_BEHIND = {
    "cover picture": Finding(findings.THUMBNAIL, "a cover picture"),
    "attachment": Finding(findings.ATTACHMENT),
    "chapter": Finding(findings.COMMENT, "the chapters"),
    "transparency layer": Finding(findings.TRANSPARENT, "the video track"),
    "cropped border": Finding(findings.CROPPED, "the video track"),
    "trimmed sound passage": Finding(findings.TRIMMED, "a sound track"),
}
_POSITIONS = re.compile(  # GoPro, NMEA, Apple, Novatek and DJI
    rb"GPS5l|GPS9\?|\$G[PN](?:RMC|GGA),\d|[+-]\d\d\.\d{3,}[+-]\d{3}\.\d{3,}"
    rb"|freeGPS |GPS ?\(-?\d|latitude ?:"
)
_BLOCK = 64  # pixels. Codecs pad a frame to their blocks, and crop it again.
_SLACK, _SLACK_SHARE = 1024, 0.001  # bytes that muxers leave between packets


def left_behind(source: reader.Reader) -> Iterator[Finding]:
    """Once the clip has been read to its end."""
    for noun in source.left_behind():
        if noun.endswith("track"):
            yield Finding(findings.TRACK, f"a{'n' * noun.startswith('u')} {noun}")
        elif noun in _LEFT_BEHIND:
            yield _LEFT_BEHIND[noun]
    if count := len(source.sounds):
        yield Finding(findings.SOUND, f"{count} track{'s' * (count > 1)}, not examined")


def _is_cropped_by_codec(
    track: av.VideoStream, frame: av.VideoFrame, size: tuple[int, int]
) -> bool:
    block = 16 if track.codec_context.name == "h264" else _BLOCK
    rows = block * (2 if frame.interlaced_frame else 1)
    return frame.width >= size[0] + block or frame.height >= size[1] + rows


def stored(file: BinaryIO, container: str, shown: int) -> Iterator[Finding]:
    """From all of its packets, whatever the edit list says. `shown` frames are played."""
    header, has_boxes = headers.read(file, container), containers.has_boxes(container)
    media = boxes.media_bytes(file) if has_boxes else 0
    file.seek(0)
    demuxer, options = containers.demuxer(container), {"ignore_editlist": "1"} if has_boxes else {}
    with pyav.open_input(file, demuxer, container_options=options) as opened:
        track, frames, is_decoded = reader.picture_track(opened, header), 0, False
        size = track.codec_context.width, track.codec_context.height
        track.codec_context.flags2 |= Flags2.ignore_crop
        for packet in opened.demux():
            media -= packet.size
            if packet.stream.index == track.index:
                frames += bool(packet.size)
                for frame in () if is_decoded else track.decode(packet):
                    is_decoded = True
                    if _is_cropped_by_codec(track, frame, size):
                        yield _LEFT_BEHIND["cropped border"]
            elif packet.stream.type in ("data", "subtitle") and _POSITIONS.search(bytes(packet)):
                yield Finding(findings.LOCATION, f"a {packet.stream.type} track")
        has_chapters, length = bool(opened.chapters()), opened.size or 0
        if header.edits.get(track.id) and frames > shown:
            yield Finding(findings.TRIMMED, "the video track")
    if media > _SLACK + _SLACK_SHARE * length and not has_chapters:
        yield Finding(findings.UNUSED, "the media data")
