"""QR codes and barcodes."""

from unsee import fills
from unsee.core.canvas import Canvas
from unsee.detectors.codes import detector
from unsee.detectors.kind import Found, Kind, Margin, Scene, Tracking


def _detect(scene: Scene) -> Found:
    canvas = Canvas(scene.writing.without_prose(), "rgb") if scene.writing else scene.canvas
    for grey in canvas.views():
        yield from (("code", one) for one in detector.find(grey, scene.threshold, scene.focus))


KIND = Kind(
    name="codes",
    noun="code",
    description="QR codes and barcodes",
    labels=("code",),
    detect=_detect,
    margin=Margin(long_share=0.04),  # a barcode's digits may stand a little apart
    fill=fills.INPAINT,
    tracking=Tracking(
        needs_colour=False, needs_hue=False, needs_whole_frame=False, has_loose_outline=True
    ),
)
