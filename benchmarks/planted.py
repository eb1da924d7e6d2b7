"""Small PDFs, written byte by byte, with secrets planted in every place where a PDF holds them."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from PIL import Image, ImageDraw, ImageFont

FONT = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"


def text(words: str, x: float = 40, y: float = 200, size: float = 12, state: str = "") -> str:
    return f"q {state} BT/F {size} Tf {x} {y} Td({words})Tj ET Q\n"


def picture_of(words: str, size: int = 40) -> Image.Image:
    font = ImageFont.load_default(size)
    image = Image.new("L", (round(font.getlength(words)) + size, 2 * size), 255)
    ImageDraw.Draw(image).text((size / 2, size / 2), words, 0, font)
    return image


@dataclass
class Pdf:
    objects: list[bytes] = field(default_factory=lambda: [b"", b""])
    pages: list[str] = field(default_factory=list)
    catalogue: str = ""
    trailer: str = ""

    def add(self, entries: str, data: bytes | str | None = None) -> str:
        """Give the reference to a new object: a dictionary, with a stream if there is data."""
        if data is None:
            self.objects.append(f"<<{entries}>>".encode())
        else:
            packed = zlib.compress(data.encode("latin-1") if isinstance(data, str) else data)
            head = f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n"
            self.objects.append(head.encode() + packed + b"\nendstream")
        return f"{len(self.objects)} 0 R"

    def image(self, image: Image.Image) -> str:
        entries = f"/Subtype/Image/Width {image.width}/Height {image.height}"
        return self.add(f"{entries}/ColorSpace/DeviceGray/BitsPerComponent 8", image.tobytes())

    def appearance(self, words: str) -> str:
        form = f"/Subtype/Form/BBox[0 0 220 20]/Resources<</Font<</F{FONT}>>>>"
        return f"/AP<</N {self.add(form, text(words, 2, 6))}>>"

    def page(
        self,
        content: str,
        entries: str = "",
        resources: str = "",
        size: Sequence[float] = (300, 240),
    ) -> "Pdf":
        resources += "" if "/Font" in resources else f"/Font<</F{FONT}>>"
        self.pages.append(
            self.add(
                f"/Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]{entries}"
                f"/Contents {self.add('', content)}/Resources<<{resources}>>"
            )
        )
        return self

    def _revision(self, data: bytes, objects: dict[int, bytes], trailer: str) -> bytes:
        table = "" if trailer else "0 1\n0000000000 65535 f \n"
        for number, body in objects.items():
            table += f"{number} 1\n{len(data):010} 00000 n \n"
            data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        entries = f"/Size {len(self.objects) + 1}/Root 1 0 R{self.trailer}{trailer}"
        return (
            data + f"xref\n{table}trailer\n<<{entries}>>\nstartxref\n{len(data)}\n%%EOF\n".encode()
        )

    def saved(self) -> bytes:
        self.objects[0] = f"<</Type/Catalog/Pages 2 0 R{self.catalogue}>>".encode()
        kids = " ".join(self.pages)
        self.objects[1] = f"<</Type/Pages/Count {len(self.pages)}/Kids[{kids}]>>".encode()
        return self._revision(b"%PDF-1.7\n", dict(enumerate(self.objects, 1)), "")

    def revised(self, content: str) -> bytes:
        """With an update at the end that gives the last page other content."""
        first, number = self.saved(), int(self.pages[-1].split()[0]) - 1
        self.add("", content)
        earlier = re.findall(rb"startxref\n(\d+)", first)[-1].decode()
        return self._revision(first, {number: self.objects.pop()}, f"/Prev {earlier}")


SHOWN = ("text", "form field", "annotation", "picture")
UNSEEN = ("under a box", "white on white", "clipped", "layer that is off", "outside the crop box")
RIDING = ("under a picture", "metadata", "attachment", "old revision")
VISIBLE = "Quarterly summary for the garden club"


def with_secret(place: str, secret: str, rng: Random) -> bytes:
    """One page, with `VISIBLE` on it too."""
    pdf, x, y = Pdf(), rng.randrange(20, 60), rng.randrange(60, 160)
    content, entries, resources = text(VISIBLE), "", ""
    own, box = text(secret, x, y, rng.choice([9, 11, 12])), f"{x - 4} {y - 5} 220 20 re"
    rectangle = f"/Rect[{x} {y} {x + 220} {y + 20}]/F 4"
    match place:
        case "text":
            content += own
        case "form field":
            widget = f"/Subtype/Widget/FT/Tx/T(a)/V({secret})/DA(/F 12 Tf){rectangle}"
            reference = pdf.add(widget + pdf.appearance(secret) * rng.randrange(2))
            entries = f"/Annots[{reference}]"
            pdf.catalogue = f"/AcroForm<</Fields[{reference}]/DR<</Font<</F{FONT}>>>>>>"
        case "annotation":
            note = f"/Subtype/FreeText/Contents({secret})/DA(/F 12 Tf){rectangle}"
            entries = f"/Annots[{pdf.add(note + pdf.appearance(secret))}]"
        case "picture" | "under a picture":
            image = picture_of(secret if place == "picture" else " " * 40)
            resources = f"/XObject<</I {pdf.image(image)}>>"
            height = 220 * image.height / image.width
            content += own * (place != "picture") + f"q 220 0 0 {height} {x - 4} {y - 8} cm/I Do Q"
        case "under a box":
            content += f"{own}{box} f"
        case "white on white":
            content += f"1 g {own}"
        case "clipped":
            content += f"0 0 10 10 re W n {own}"
        case "layer that is off":
            layer = pdf.add("/Type/OCG/Name(notes)")
            pdf.catalogue = f"/OCProperties<</OCGs[{layer}]/D<</OFF[{layer}]>>>>"
            resources, content = f"/Properties<</L {layer}>>", f"{content}/OC/L BDC {own} EMC"
        case "outside the crop box":
            content, entries = content + own, "/CropBox[0 180 300 240]"
        case "metadata":
            pdf.trailer = f"/Info {pdf.add(f'/Author({secret})')}"
            xmp = f"<x:xmpmeta xmlns:x='adobe:ns:meta/'>{secret}</x:xmpmeta>"
            pdf.catalogue = f"/Metadata {pdf.add('/Type/Metadata/Subtype/XML', xmp)}"
        case "attachment":
            file = f"<</Type/Filespec/F(a.txt)/EF<</F {pdf.add('/Type/EmbeddedFile', secret)}>>>>"
            pdf.catalogue = f"/Names<</EmbeddedFiles<</Names[(a.txt){file}]>>>>"
        case "old revision":
            return pdf.page(content + own).revised(content)
        case _:
            raise ValueError(place)
    return pdf.page(content, entries, resources).saved()


def inflated(data: bytes) -> bytes:
    """The file, followed by each of its compressed streams."""
    for stream in re.finditer(rb"FlateDecode[^>]*>>\s*stream\r?\n", data):
        data += zlib.decompressobj().decompress(data[stream.end() :])
    return data
