"""Draw the manual's pictures of unsee at work: `python docs/pictures/draw.py`. All is made up."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import unsee
from unsee.demo import boarding_pass

FONT = ImageFont.load_default(20)
GAP, CAPTION = 12, 34
TERMINAL = """\
$ cat .env
APP_NAME=storefront
ADMIN_EMAIL=anna@example.org
DB_HOST=203.0.113.42
DB_PASSWORD=Wint3r!2024
LOG_LEVEL=debug
$ git log -1
Author: Jane Roe"""


def save_row(name: str, panels: dict[str, Image.Image]) -> None:
    width, height = next(iter(panels.values())).size
    row = Image.new("RGB", (len(panels) * (width + GAP) - GAP, height + CAPTION), "white")
    for place, (caption, panel) in enumerate(panels.items()):
        left = place * (width + GAP)
        row.paste(panel, (left, 0))
        ImageDraw.Draw(row).text((left + width / 2, height + 6), caption, "black", FONT, "ma")
    row.save(Path(__file__).with_name(name), quality=80, optimize=True)


def screenshot() -> None:
    before = Image.new("RGB", (460, 290), "#1e222a")
    ImageDraw.Draw(before).text((20, 16), TERMINAL, "#e6e6e6", FONT, spacing=13)
    save_row("screenshot.jpg", {"before": before, "--kinds pii": unsee.hide(before, kinds="pii")})


def desk() -> None:
    before = boarding_pass.draw()
    after = unsee.hide(before, kinds="codes,pii")
    save_row("before-after.jpg", {"before": before, "--kinds codes,pii": after})


def fills() -> None:
    before = boarding_pass.draw()
    panels = {
        fill: unsee.hide(before, fill=fill) for fill in ("inpaint", "mosaic", "bar", "#1f4e9c")
    }
    phone = (640, 230, 860, 470)
    save_row("fills.jpg", {k: v.crop(phone) for k, v in ({"before": before} | panels).items()})


if __name__ == "__main__":
    screenshot()
    desk()
    fills()
