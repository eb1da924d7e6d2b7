"""JPEG, saved with its own tables. Of MPO, Ultra HDR and motion photos only the first picture."""

from io import BytesIO

from PIL import JpegImagePlugin

from unsee.io.pictures import metadata, pillow
from unsee.io.pictures.picture import Picture


def read(data: bytes) -> Picture:
    with JpegImagePlugin.JpegImageFile(BytesIO(data)) as image:
        subsampling = JpegImagePlugin.get_sampling(image)
        settings = {
            "qtables": [image.quantization[table] for *_, table in image.layer],
            # Pillow writes three layouts. For the others, full colour resolution loses nothing.
            "subsampling": max(subsampling, 0),
            "progressive": bool(image.info.get("progressive")),
        }
        settings["adobe_rgb"] = metadata.is_adobe_rgb(image)
        if len(image.layer) == 3 and image.layer[1][3] == image.layer[2][3]:
            settings["qtables"] = [image.quantization[table] for *_, table in image.layer[:2]]
        return Picture("JPEG", [pillow.to_frame(image)], settings)


def write(picture: Picture) -> bytes:
    [frame] = picture.frames
    settings = (picture.settings or {"quality": 95}) | frame.settings
    exif = metadata.exif(frame, adobe_rgb=settings.pop("adobe_rgb", False))
    return pillow.saved([pillow.to_image(frame)], "JPEG", exif=exif, xmp=frame.tags.xmp, **settings)
